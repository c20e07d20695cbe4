import mlpack
import numpy as np
from protocol import cut, leaf, serve


def fit(X, y, rules, attributes):
    classes, depth = sorted(set(y)), rules["max_depth"]
    model = mlpack.decision_tree_train(
        training=np.array(X, float),
        labels=np.array([classes.index(label) for label in y]),
        minimum_leaf_size=rules["min_leaf"],
        minimum_gain_split=1e-12,
        maximum_depth=0 if depth is None else depth + 1,
    )["output_model"]

    def node(own):
        children = [own["value0"][f"value{k}"] for k in range(own["value0"]["vecSize"])]
        stored = np.ravel(own["classProbabilities"])
        if not children:
            return leaf(classes[int(stored.argmax())])
        below = (node(child["smartPointer"]["ptr_wrapper"]["data"]) for child in children)
        return cut(attributes[own["splitDimension"]], float(stored[0]), below)

    return node(model.get_cpp_params()["DecisionTreeModel"]["tree"])


serve(fit, lacks=lambda rules: rules["min_split"] > 2)
