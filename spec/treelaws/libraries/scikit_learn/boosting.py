"""Boosting's rounds, replayed in the floats that scikit-learn used."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import evolve

from treelaws.audit.remarks import Cause, Remark
from treelaws.audit.tree import not_modelled
from treelaws.exact.numbers import exact
from treelaws.libraries.scikit_learn.fitting import Fitting, Member
from treelaws.libraries.scikit_learn.weights import given_weights

SEEDS = np.iinfo(np.int32).max
UNSEEDED = "a draw of rows with no whole-number random_state"


def _generator(model: Any) -> Any:
    seeded = isinstance(model.random_state, int | np.integer)
    return np.random.RandomState(model.random_state) if seeded else None


def _weights(given: Fitting) -> Any:
    return np.ones(len(given.y)) * (1 if given.weight is None else np.asarray(given.weight, float))


def adaptive_rounds(model: Any, given: Fitting) -> Iterator[tuple[Any, Fitting] | Remark]:
    """AdaBoost weighs up the rows that a round got wrong. For numbers, it draws rows by weight."""
    classes, random = len(getattr(model, "classes_", ())), _generator(model)
    if getattr(model, "algorithm", "") == "SAMME.R" or not (classes or random):
        yield not_modelled("algorithm='SAMME.R'" if classes else UNSEEDED)
        return
    x, y, weight = given.array(float), given.y.ravel(), _weights(given)
    weight, live = weight / weight.sum(), weight > 0
    for k, own in enumerate(model.estimators_):
        weight = np.where(live, np.maximum(weight, np.finfo(float).eps), 0)
        here = evolve(given.within(f"estimators_[{k}]", several=True), x=x, y=y, weight=weight)
        if not classes:
            random.randint(SEEDS, size=sum(p.endswith("random_state") for p in own.get_params()))
            rows = random.choice(len(y), len(y), p=weight)
            here = evolve(here, x=x[rows], y=y[rows], weight=None)
        yield own, here
        with np.errstate(all="ignore"):
            vote, weight = (_reweighed if classes else _redrawn)(model, own.predict(x), y, weight)
        if not np.isclose(stated := model.estimator_weights_[k], vote, rtol=1e-9, atol=1e-12):
            facts = {"round": k, "stated": f"{stated:g}", "right": f"{vote:g}"}
            yield Remark(0, "tree.predictions", "violation", Cause.WRONG_VOTE, facts=facts)
        weight = weight / weight.sum()


def _reweighed(model: Any, answers: Any, y: Any, weight: Any) -> tuple[float, Any]:
    if (error := np.average(wrong := answers != y, weights=weight)) <= 0:
        return 1, weight
    vote = model.learning_rate * (np.log((1 - error) / error) + np.log(model.n_classes_ - 1))
    return vote, np.exp(np.log(weight) + vote * wrong * (weight > 0))


def _redrawn(model: Any, answers: Any, y: Any, weight: Any) -> tuple[float, Any]:
    live, rate = weight > 0, model.learning_rate
    loss = np.abs(answers - y)[live]
    loss = loss / (loss.max() or 1)
    loss = {"square": loss**2, "exponential": 1 - np.exp(-loss)}.get(model.loss, loss)
    if not 0 < (error := (weight[live] * loss).sum()) < 0.5:
        return float(error <= 0), weight
    odds, weight = error / (1 - error), weight.copy()
    weight[live] *= np.power(odds, (1 - loss) * rate)
    return rate * np.log(1 / odds), weight


def gradient_members(model: Any, given: Fitting) -> Iterator[Member | Remark]:
    """Each tree is grown on the negative gradient of the loss, at the scores so far."""
    random, sampled = _generator(model), model.subsample < 1
    if model.n_iter_no_change is not None or (sampled and not random):
        yield not_modelled("n_iter_no_change" if model.n_iter_no_change else UNSEEDED)
        return
    if model.loss == "huber":
        yield not_modelled("loss='huber'")
        return
    if model.loss in ("absolute_error", "quantile"):
        yield not_modelled(f"the value of a leaf under loss={model.loss!r}")
    x, y, weight = given.x, given.coded(model).astype(float), _weights(given)
    scores = model._raw_predict_init(x).copy()
    for k, trees in enumerate(model.estimators_):
        own = weight * _in_bag(random, len(y), model.subsample) if sampled else weight
        falls = -model._loss.gradient(y, scores).reshape(len(y), -1)
        for c, tree in enumerate(trees):
            here = given.within(f"estimators_[{k}, {c}]", several=True)
            exactly = None if (own == 1).all() else given_weights(own, len(y))
            member, leaves = here.member(tree, here.dataset(falls[:, c]), exactly), tree.apply(x)
            if model.loss != "squared_error":
                hits = y == (c if len(trees) > 1 else 1)
                member = _overwritten(model, member, leaves, falls[:, c], own, hits)
            yield member
            scores[:, c] += model.learning_rate * tree.tree_.value[leaves, 0, 0]
            if sampled:
                random.randint(0, SEEDS)  # Each tree takes a seed from the same generator.


def _in_bag(random: Any, size: int, share: float) -> Any:
    wanted, taken = max(1, int(share * size)), np.zeros(size, bool)
    for row, chance in enumerate(random.uniform(size=size)):
        taken[row] = chance * (size - row) < wanted
        wanted -= taken[row]
    return taken


def _overwritten(
    model: Any, member: Member, leaves: Any, falls: Any, weight: Any, hits: Any
) -> Member:
    """Under a loss for classes, a leaf takes one step of Newton's method."""
    chances, width = hits - falls, model.estimators_.shape[1]
    curves = np.abs(falls) if model.loss == "exponential" else chances * (1 - chances)
    terms = (1, falls, np.abs(falls), curves)
    held, total, spread, curve = (np.bincount(leaves, weight * own) for own in terms)
    means, remarks = {n: total[n] / held[n] for n in np.flatnonzero(held).tolist()}, []
    for n in means if hasattr(model, "classes_") else ():
        scale = ((width - 1) / width or 1) / curve[n] if curve[n] > 1e-150 * held[n] else 0
        stated, right = member.tree.tree_.value[n, 0, 0], total[n] * scale
        if not abs(stated - right) <= 1e-9 * spread[n] * scale:
            own, best = exact(float(stated)), exact(float(right))
            remark = Remark(n, "leaf.value", "violation", Cause.NEWTON_STEP, chosen=own)
            remarks.append(evolve(remark, best=(best,), scores=(own, best)))
    return evolve(member, means=means, remarks=remarks)
