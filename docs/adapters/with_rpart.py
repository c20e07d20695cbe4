import json
import subprocess
from subprocess import PIPE

from protocol import among, cut, leaf, serve

FIT = """
library(rpart); input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  fit <- eval(parse(text = line)); frame <- fit$frame
  split <- cumsum(frame$var != "<leaf>")
  for (i in seq_len(nrow(frame))) cat(if (frame$var[i] == "<leaf>") frame$yval[i] else {
    own <- fit$splits[split[i], ]
    c(frame$var[i], own[["ncat"]], sprintf("%.17g", own[["index"]]),
      if (own[["ncat"]] > 1) fit$csplit[own[["index"]], seq_len(own[["ncat"]])])
  }, ";")
  cat("\\n"); flush(stdout())
}"""
r = subprocess.Popen(["Rscript", "-e", FIT], stdin=PIPE, stdout=PIPE, text=True)


def vector(values):
    return f"c({json.dumps(list(values))[1:-1]})"


def fit(X, y, rules, attributes):
    columns = (
        f"factor({vector(own)}, {vector(a['values'])})" if "values" in a else vector(own)
        for a, own in zip(attributes, zip(*X, strict=True), strict=True)
    )
    data = ", ".join(f"{a['name']} = {own}" for a, own in zip(attributes, columns, strict=True))
    depth = 30 if rules["max_depth"] is None else rules["max_depth"]
    call = f"""rpart(y ~ ., data.frame({data}, y = {vector(y)}), method = "anova", cp = -1,
        minsplit = {rules["min_split"]}, minbucket = {rules["min_leaf"]}, maxdepth = {depth},
        xval = 0, maxcompete = 0, maxsurrogate = 0)"""
    print("{ options(digits = 17);", " ".join(call.split()), "}", file=r.stdin, flush=True)
    listed = map(str.split, r.stdout.readline().split(";"))

    def node():
        if len(own := next(listed)) == 1:
            return leaf(float(own[0]))
        attribute, below = next(a for a in attributes if a["name"] == own[0]), [node(), node()]
        if "values" not in attribute:
            return cut(attribute, float(own[2]), below[:: -int(own[1])], strict=True)
        left = (v for v, side in zip(attribute["values"], own[3:], strict=True) if side == "1")
        return among(attribute, left, below)

    return node()


serve(fit, ["numeric", "categorical"], lambda rules: rules["max_depth"] == 0)
