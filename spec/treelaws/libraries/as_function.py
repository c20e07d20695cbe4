"""A tree of ours, or one that was read from a file or a print, as a function."""

from fractions import Fraction

from treelaws.audit.foreign import ForeignTree, breadth_first
from treelaws.audit.functions import Function, Inputs, Row
from treelaws.audit.regions import End, Fork, Outcome, Step
from treelaws.core.dataset import Answer
from treelaws.core.predict import predict
from treelaws.core.routing import Multiway, Presence, Subset, Test, Threshold, surrogates_of
from treelaws.core.rules import CART
from treelaws.core.tree import Tree
from treelaws.fast.floats import last_below
from treelaws.libraries.presets import dialect_of
from treelaws.tables.labels import as_declared, spelling


def function_of(tree: ForeignTree, whole: Tree | None, inputs: Inputs) -> Function:
    rules, steps = tree.rules or CART, dict[int, Step]()
    dialect = dialect_of(rules)

    def fork(n: int, test: Test, below: list[Step], missing: Step, declined: Step) -> Fork:
        name, node = inputs.names[test.attribute], tree.nodes[n]
        match test:
            case Threshold(threshold=at, strict=strict):
                blur = node.blur or tree.blur
                ends = (last_below(own, strict) for own in sorted({at - blur, at + blur}))
                cuts = [inputs.cut(end, dialect.casts) for end in ends]
                unsure = [End(n, None)] if blur else []
                return Fork(n, name, cuts, (), [below[0], *unsure, below[1]], missing)
            case Subset(values=values):
                rest = node.rest or ()
                taken = [below[0] for _ in values] + [below[1] for _ in rest]
                unseen = missing if rest and dialect.strands_rows else below[1]
                return Fork(
                    n, name, (), [*map(spelling, (*values, *rest))], [*taken, unseen], missing
                )
            case Multiway(values=values):
                return Fork(n, name, (), list(map(spelling, values)), [*below, declined], missing)
            case Presence():
                return Fork(n, name, (), (), below[:1], below[1])

    for n in reversed(breadth_first(tree)):
        node, below = tree.nodes[n], [steps[child] for child in tree.nodes[n].children]
        answer = node.answer
        if answer is None and node.summary and node.summary.weight:
            answer = node.summary.answers[0]
        own = End(n, _outcome(answer), 0 if node.test else float(node.blur))
        if (test := node.test) is None:
            steps[n] = own
            continue
        side = dialect.last_resort(tree, n)
        missing: Step = own if side is None else below[side]
        if side is None and (
            rules.missing == "fractional" or (not tree.numbered and rules.dialect)
        ):
            missing = End(n, None)
        for stand_in in reversed(surrogates_of(test)):
            missing = fork(n, stand_in.test, [below[k] for k in stand_in.sides], missing, missing)
        steps[n] = fork(n, test, below, missing, own)

    def blended(row: Row) -> Outcome | None:
        own = {attribute: row.get(name) for attribute, name in inputs.names.items()}
        return _outcome(predict(whole, as_declared(own, whole.attributes))) if whole else None

    return Function([steps[0]], casts=dialect.casts, otherwise=blended)


def _outcome(answer: Answer | None) -> Outcome | None:
    return (float(answer),) if isinstance(answer, Fraction) else answer and spelling(answer)
