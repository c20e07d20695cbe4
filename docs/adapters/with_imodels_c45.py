from xml.etree import ElementTree

import numpy as np
from imodels import C45TreeClassifier
from protocol import any_limit, cut, leaf, serve


def fit(X, y, rules, attributes):
    classes = sorted(set(y))
    model = C45TreeClassifier().fit(np.array(X, float), np.array(list(map(classes.index, y))))

    def node(own):
        if not len(own):
            return leaf(classes[int(float(own.text))])
        first = own[0]
        attribute = attributes[model.feature_names.index(first.tag)]
        return cut(attribute, float(first.get("feature")), map(node, own), strict=True)

    return node(ElementTree.fromstring(model.tree_))


serve(fit, lacks=any_limit, refuses=lambda case: len(set(case["y"])) < 2)
