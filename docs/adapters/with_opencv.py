import json
import tempfile

import cv2
import numpy as np
from protocol import cut, leaf, serve


def fit(X, y, rules, attributes):
    classes, model = sorted(set(y)), cv2.ml.DTrees_create()
    model.setCVFolds(0)
    model.setMaxDepth(25 if rules["max_depth"] is None else rules["max_depth"])
    model.setMinSampleCount(rules["min_split"] - 1)
    labels = np.array([classes.index(label) for label in y], np.int32)
    model.train(np.array(X, np.float32), cv2.ml.ROW_SAMPLE, labels)
    with tempfile.NamedTemporaryFile("r", suffix=".json") as saved:
        model.save(saved.name)
        listed = iter(json.load(saved)["opencv_ml_dtree"]["nodes"])

    def node():
        if "splits" not in (own := next(listed)):
            return leaf(classes[int(own["value"])])
        split = own["splits"][0]
        return cut(attributes[split["var"]], float(np.float32(split["le"])), [node(), node()])

    return node()


serve(fit, lacks=lambda rules: rules["min_leaf"] > 1)
