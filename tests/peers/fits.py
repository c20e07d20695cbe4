"""Seeded random fits of the real libraries, across their options."""

import random

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.peers.programs import run_r, weka


def outcome(report):
    """The verdict, with the fits counted apart in which the library's floats lost much."""
    unchecked = {finding.rule for finding in report.findings if finding.grade == "unchecked"}
    imprecise = report.verdict == "undecided" and unchecked == {"tree.precision"}
    return "floats could not tell" if imprecise else report.verdict


def sklearn_fit(seed):
    """A fitted model, and the X, y and weights that it was given."""
    rng, pick = np.random.default_rng(seed), random.Random(seed).choice
    n, width = pick([5, 12, 30, 60, 120]), pick([1, 2, 3, 5])
    columns = [
        lambda: rng.normal(size=n),
        lambda: rng.integers(0, 4, n),
        lambda: rng.integers(0, 30, n) / 10,
        lambda: rng.normal(size=n) * 1e-6,
        lambda: rng.integers(0, 6, n) + 2**24,
        lambda: np.where(rng.random(n) < 0.2, np.nan, rng.integers(0, 5, n)),
    ]
    X = np.column_stack([pick(columns + columns[:3])() for _ in range(width)]).astype(float)
    signal = np.nan_to_num(X[:, 0]).argsort().argsort() / n + rng.normal(size=n) * 0.3
    options = {"random_state": seed}
    if classes := pick([True, False]):
        y = (signal * pick([2, 2, 3, 5])).astype(int).clip(0, 4)
        options["criterion"] = pick(["gini", "entropy", "log_loss"])
        options["class_weight"] = pick([None, None, None, "balanced", {int(y[0]): 2.5}])
    else:
        y = pick(
            [signal, signal.round(1), (signal * 4).round(), signal + 1e6, signal.round() + 1e9]
        )
        options["criterion"] = pick(["squared_error", "squared_error", "absolute_error"])
    sometimes = {
        "max_depth": [1, 2, 4],
        "min_samples_split": [3, 8, 0.2],
        "min_samples_leaf": [2, 5, 0.07],
        "min_weight_fraction_leaf": [0.05, 0.1, 0.25],
        "min_impurity_decrease": [0.001, 0.02],
        "max_leaf_nodes": [2, 4, 9],
        "ccp_alpha": [1e-300, 0.002, 0.02],
        "max_features": [1, "sqrt"],
    }
    options |= {k: pick(values) for k, values in sometimes.items() if rng.random() < 0.17}
    weights = pick(
        [None] * 4
        + [rng.integers(0, 4, n) + np.eye(1, n)[0], rng.integers(1, 4, n) / 10, rng.random(n)]
        + [10.0 ** rng.integers(-8, 9, n)]
    )
    if seed % 20:
        model = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(**options)
    else:
        options |= (
            {"class_weight": pick([None, "balanced", "balanced_subsample"])} if classes else {}
        )
        forest = RandomForestClassifier if classes else RandomForestRegressor
        model = forest(3, bootstrap=pick([True, True, False]), **options)
    return model.fit(X, y, sample_weight=weights), X, y, weights


def whole_cart_fit(seed):
    """A fit with the Poisson deviance, a constraint, or both pruning and a limit on leaves."""
    rng, pick = np.random.default_rng(seed), random.Random(seed).choice
    n, width = pick([12, 30, 60, 120]), pick([1, 2, 3])
    columns = [rng.normal(size=n), rng.integers(0, 4, n), rng.integers(0, 30, n) / 10]
    X = np.column_stack(random.Random(seed).sample(columns, width)).astype(float)
    signal = X[:, 0].argsort().argsort() / n + rng.normal(size=n) * 0.3
    model, y = pick(
        [
            (
                DecisionTreeRegressor(criterion="poisson"),
                rng.poisson(np.exp(signal)) + np.eye(n)[0],
            ),
            (DecisionTreeRegressor(), pick([signal, signal.round(1)])),
            (
                DecisionTreeClassifier(criterion=pick(["gini", "entropy"])),
                signal > np.median(signal),
            ),
        ]
    )
    constraint = {"monotonic_cst": [pick([1, 1, -1]), *(pick([0, 1, -1]) for _ in X.T[1:])]}
    limits = {"ccp_alpha": pick([0.002, 0.01, 0.03]), "max_leaf_nodes": pick([3, 5, 9])}
    options = pick([constraint, limits, constraint | limits, {"min_samples_leaf": pick([1, 3])}])
    weights = pick([None, None, rng.integers(1, 4, n), rng.random(n) + 0.01])
    model.set_params(random_state=seed, max_depth=pick([None, None, 3]), **options)
    return model.fit(X, y, sample_weight=weights), X, y, weights


WHOLE_CART = """
      if (ncol(data) > 2) for (j in seq_len(ncol(data) - 1))
        data[runif(n) < pick(0, 0.1, 0.25), j] <- NA
      control[c("usesurrogate", "surrogatestyle", "maxsurrogate")] <-
        c(pick(0, 1, 2, 2), pick(0, 0, 1), pick(0, 1, 2, 5, 5))
      kept <- rowSums(!is.na(data)) > 1
      if (classes) data$y <- factor(data$y, unique(sort(data$y[kept])))
      k <- nlevels(data$y)
      if (classes && runif(1) < 0.4) parms$prior <- diff(c(0, sort(sample(15, k - 1)), 16)) / 16
      if (classes && runif(1) < 0.4) parms$loss <- matrix(sample(1:4, k^2, TRUE), k) * (1 - diag(k))
      if (runif(1) < 0.25) cost <- sample(c(0.5, 1, 2, 3), ncol(data) - 1, TRUE)
      later <- pick(NULL, NULL, 0.02, 0.06, 0.15)
"""
"""Missing values, priors, losses, costs and a later ``prune()``."""


def rpart_fits(count, folder, more=""):
    """Each fit, with R's own predictions for its table in a file that ends in .txt."""
    script = f"""
    pick <- function(...) {{ options <- list(...); options[[sample(length(options), 1)]] }}
    for (seed in 1:{count}) {{
      set.seed(seed)
      n <- pick(12, 25, 50, 100)
      column <- function() pick(
        rnorm(n), sample(0:4, n, TRUE), round(runif(n) * 3, 1), runif(n) < 0.5,
        factor(sample(letters[1:pick(2, 3, 6)], n, TRUE)), ordered(sample(1:5, n, TRUE), 1:6))
      data <- data.frame(a = column(), b = column(), c = column())[seq_len(pick(1, 2, 3))]
      signal <- rank(as.numeric(data$a)) / n + rnorm(n) * 0.35
      classes <- pick(TRUE, FALSE)
      data$y <- if (classes) factor(cut(signal, pick(2, 2, 3, 4), labels = FALSE)) else
        pick(signal, round(signal, 1), round(signal * 4), signal + 1e6)
      w <- pick(NULL, NULL, sample(1:3, n, TRUE), sample(1:3, n, TRUE) / 10, runif(n) + 0.01)
      control <- rpart.control(
        minsplit = pick(2, 2, 5, 10, 20), minbucket = pick(1, 1, 2, 4), xval = 0,
        maxdepth = pick(30, 30, 2, 4), cp = pick(-1, 0, 0.01, 0.01, 0.03, 0.1))
      parms <- if (classes) list(split = pick("gini", "information"))
      cost <- rep(1, ncol(data) - 1)
      later <- NULL
      {more}
      fit <- if (classes) rpart(y ~ ., data, w, control = control, cost = cost, parms = parms)
             else rpart(y ~ ., data, w, control = control, cost = cost)
      answers <- function(fit) predict(fit, data[names(fit$where), , drop = FALSE],
                                       type = if (classes) "class" else "vector")
      pruned <- if (is.null(later)) fit else prune(fit, cp = later)
      names(pruned$where) <- names(fit$where)
      save(pruned, data, sprintf("%04d", seed))
      writeLines(as.character(answers(pruned)), sprintf("%04d.txt", seed))
    }}
    """
    return run_r(script, folder)


def j48_fit(seed, folder):
    """What J48 prints for a random table, and the table's file."""
    rng = random.Random(seed)
    n, classes = rng.choice([10, 25, 50, 90]), "PQRS"[: rng.choice([2, 2, 3, 4])]
    pools = [
        rng.choice(
            [
                list(range(5)),
                [round(rng.gauss(0, 3), 2) for _ in range(n)],
                [rng.random() for _ in range(n)],
                [round(k * 0.000005, 6) for k in range(12)],
                list("ab"),
                list("abcd"),
                [f"v{k}" for k in range(9)],
            ]
        )
        for _ in range(rng.choice([1, 2, 3, 4]))
    ]
    kinds = ["{" + ",".join(p) + "}" if isinstance(p[0], str) else "numeric" for p in pools]
    lines = ["@relation r", *(f"@attribute x{k} {kind}" for k, kind in enumerate(kinds))]
    lines += ["@attribute y {" + ",".join(classes) + "}", "@data"]
    gaps, weighted = rng.choice([0, 0, 0.1]), rng.random() < 0.15
    for row in range(n):
        values = [rng.choice(pool) for pool in pools]
        rank = sum(sorted(p).index(v) / len(p) for p, v in zip(pools[:2], values, strict=False))
        label = classes[int(rank * 3 + rng.random() * 0.7) % len(classes)]
        cells = ["?" if row and rng.random() < gaps else str(v) for v in [*values, label]]
        lines.append(",".join(cells) + f",{{{rng.choice([0.5, 1, 2])}}}" * weighted)
    (path := folder / f"{seed}.arff").write_text("\n".join(lines) + "\n")
    pruning = rng.choice([[], [], ["-U"], ["-U"], ["-S"], ["-C", "0.1"], ["-C", "0.45"]])
    return weka("J48", path, *pruning, *rng.choice([[], [], ["-M", "1"], ["-M", "4"]])), path
