"""The rules, dialects and pruning methods that have names."""

from collections.abc import Mapping

from treelaws.audit.rounding import Dialect
from treelaws.core.pruning.collapse import Collapse
from treelaws.core.pruning.cost_complexity import CostComplexity
from treelaws.core.pruning.error_based import ErrorBased
from treelaws.core.pruning.fold import Method
from treelaws.core.pruning.reduced_error import ReducedError
from treelaws.core.rules import C45, CART, CART_REGRESSION, ID3, Rules
from treelaws.dialects import rpart, scikit_learn, weka

PRESETS: Mapping[str, Rules] = {
    "cart": CART,
    "cart-regression": CART_REGRESSION,
    "id3": ID3,
    "c45": C45,
    "j48": weka.J48,
    "j48-unpruned": weka.J48_UNPRUNED,
    "weka-id3": weka.WEKA_ID3,
    "scikit-learn": scikit_learn.CLASSIFIER,
    "scikit-learn-regression": scikit_learn.REGRESSOR,
    "rpart": rpart.CLASS,
    "rpart-regression": rpart.ANOVA,
}

DIALECTS: Mapping[str, type[Dialect]] = {
    "j48": weka.J48Steps,
    "weka-id3": weka.Id3Steps,
    "scikit-learn": scikit_learn.ScikitLearn,
    "rpart": rpart.Rpart,
}

METHODS: Mapping[str, type[Method]] = {
    "cost-complexity": CostComplexity,
    "reduced-error": ReducedError,
    "error-based": ErrorBased,
    "collapse": Collapse,
}
