# treelaws conform --rules c45 --categorical-only --no-limits -- python c45_decision_tree.py
import json
import sys

import pandas as pd
from C45 import C45Classifier


def nested(node):
    if hasattr(node, "label"):
        return node.label
    return {node.attribute: {value: nested(child) for value, child in node.children.items()}}


for line in sys.stdin:
    case = json.loads(line)
    model = C45Classifier()
    names = [attribute["name"] for attribute in case["attributes"]]
    model.fit(pd.DataFrame(case["X"], columns=names), pd.Series(case["y"], name="y"))
    print(json.dumps({"id": case["id"], "tree": nested(model.tree)}), flush=True)
