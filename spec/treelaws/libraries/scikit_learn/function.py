"""A fitted tree or ensemble as a function. Two classes have one score: the second's."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from treelaws.audit.functions import Function, Inputs
from treelaws.audit.regions import End, Fork, Outcome, Step
from treelaws.libraries.scikit_learn.fitting import feature_names, is_a
from treelaws.libraries.scikit_learn.members import inner
from treelaws.tables.labels import spelling, text_of


def unwrapped(model: Any) -> Any:
    """The model within any searches, and any pipelines of one step."""
    while inner(model) is not None and len(getattr(model, "steps", [model])) == 1:
        model = inner(model)
    return model


def function_of(model: Any, inputs: Inputs) -> Function | str:
    """The function, or why there is none to compare."""
    if is_a(model, "Pipeline"):
        return "its pipeline has steps before the trees"
    names = [inputs.names[name] for name in feature_names(model)]
    if is_a(model, "BaseGradientBoosting"):
        return _boosted(model, names, inputs)
    trees, classes = getattr(model, "estimators_", [model]), getattr(model, "classes_", None)
    if is_a(model, "BaseWeightBoosting") or not all(hasattr(tree, "tree_") for tree in trees):
        return f"the way that {type(model).__name__} combines its members is not modelled"
    if classes is not None and trees[0].n_outputs_ > 1:
        return "classes of several outputs are not modelled"

    def answers(tree: Any) -> Callable[[Any], Outcome]:
        def answer(value: Any) -> Outcome:
            if classes is None:
                return tuple((value[:, 0] / len(trees)).tolist())
            shares = np.zeros(len(classes))
            shares[slice(None) if tree is model else tree.classes_.astype(int)] = value[0]
            if len(trees) == 1:
                return spelling(text_of(classes[shares.argmax()]))
            return tuple((shares[len(classes) == 2 :] / len(trees)).tolist())

        return answer

    columns = getattr(model, "estimators_features_", [range(len(names))] * len(trees))
    steps = [
        _steps(tree.tree_, [names[k] for k in own], answers(tree), inputs)
        for tree, own in zip(trees, columns, strict=True)
    ]
    width = len(answers(trees[0])(trees[0].tree_.value[0])) if len(trees) > 1 else 0
    return Function(steps, casts=True, base=(0.0,) * width)


def _boosted(model: Any, names: Sequence[str], inputs: Inputs) -> Function | str:
    if not (isinstance(model.init_, str) or is_a(model.init_, "DummyRegressor", "DummyClassifier")):
        return "its first scores come from another model"
    width, twice = model.estimators_.shape[1], 2 if model.loss == "exponential" else 1

    def answers(output: int) -> Callable[[Any], Outcome]:
        scale = np.eye(width)[output] * model.learning_rate * twice
        return lambda value: tuple((scale * value[0, 0]).tolist())

    listed = enumerate(model.estimators_.ravel())
    steps = [_steps(tree.tree_, names, answers(k % width), inputs) for k, tree in listed]
    base = twice * model._raw_predict_init(np.zeros((1, len(names)), np.float32))[0]
    link = ("softmax" if width > 1 else "logistic") if hasattr(model, "classes_") else ""
    return Function(steps, casts=True, base=tuple(base.tolist()), link=link)


def _steps(t: Any, names: Sequence[str], answer: Callable[[Any], Outcome], inputs: Inputs) -> Step:
    """A child's number is above its parent's."""
    steps: dict[int, Step] = {}
    fields = (t.children_left, t.children_right, t.feature, t.threshold, t.missing_go_to_left)
    rows = list(enumerate(zip(*(own.tolist() for own in fields), t.value, strict=True)))
    for n, (left, right, feature, threshold, missing_left, value) in reversed(rows):
        if left < 0:
            steps[n] = End(n, answer(value))
        else:
            below = steps[left], steps[right]
            cut = inputs.cut(threshold if threshold == threshold else -np.inf, cast=True)
            steps[n] = Fork(n, names[feature], [cut], (), below, below[not missing_left])
    return steps[0]
