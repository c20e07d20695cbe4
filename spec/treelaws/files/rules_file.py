"""Rules as JSON: a preset's name, and the fields that differ from it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeVar

from attrs import NOTHING, evolve, fields

from treelaws.core.rules import Order, Rules
from treelaws.exact.errors import InputError, require
from treelaws.files.json_values import expect, number, score
from treelaws.libraries.presets import DIALECTS, METHODS, PRESETS
from treelaws.tables.labels import text_of

T = TypeVar("T")
NAMED: Mapping[str, tuple[str, Mapping[str, type | None]]] = {
    "dialect": ("name", {name: dialect.options for name, dialect in DIALECTS.items()}),
    "pruning": ("method", METHODS),
}


def preset(name: str) -> Rules:
    key = name.lower().replace("_", "-").replace("c4.5", "c45")
    require(key in PRESETS, f"there are no rules {name!r}. The presets are {', '.join(PRESETS)}")
    return PRESETS[key]


def rules_to_json(rules: Rules) -> dict[str, Any]:
    def changes(name: str) -> dict[str, Any]:
        own = {f.name: getattr(rules, f.name) for f in fields(Rules)}
        return {k: value for k, value in own.items() if value != getattr(PRESETS[name], k)}

    akin = [name for name, each in PRESETS.items() if type(each.dialect) is type(rules.dialect)]
    require(akin, "rules with steps of your own cannot be saved")
    name = min(akin, key=lambda name: len(changes(name)))
    written = {"name": name, **changes(name)}
    if "order" in written:
        written["order"] = [
            {"attributes": o.attributes, "where": dict(o.where)} for o in rules.order
        ]
        for order in written["order"]:
            order["where"] = {
                k: {"number": v} if isinstance(v, Fraction) else v
                for k, v in order["where"].items()
            }
    if "priors" in written:
        by_position = isinstance(rules.priors[0][0], int)
        written["priors"] = [p for _, p in rules.priors] if by_position else dict(rules.priors)
    if "pruning" in written:
        written["pruning"] = [_named_to_json(method, "pruning") for method in rules.pruning]
    if "dialect" in written:
        written["dialect"] = _named_to_json(rules.dialect, "dialect")
    return written


def _named_to_json(value: Any, what: str) -> dict[str, Any]:
    key, kinds = NAMED[what]
    names = [name for name, kind in kinds.items() if kind is type(value)]
    require(names, "a pruning method of your own cannot be saved")
    own = ((f, getattr(value, f.name)) for f in fields(type(value)) if f.eq)
    stated = {f.name: v for f, v in own if f.default is NOTHING or v != f.default}
    return {key: names[0], **{k: dict(v) if isinstance(v, tuple) else v for k, v in stated.items()}}


def rules_from_json(value: Any) -> Rules:
    if isinstance(value, str):
        return preset(value)
    given = dict(expect(value, dict, "the rules"))
    start = preset(expect(given.pop("name", "cart"), str, "the rules' name"))
    return changed(start, given)


def changed(value: T, given: Mapping[str, Any]) -> T:
    """Rules or a pruning method, with these fields read from JSON or from text."""
    return evolve(value, **_fields(type(value), given, "the rules"))  # type: ignore[misc]


def _fields(kind: Any, given: Mapping[str, Any], what: str) -> dict[str, Any]:
    defaults = {f.name: f.default for f in fields(kind) if f.eq}
    read = {}
    for key, value in given.items():
        name = key.replace("-", "_")
        require(
            name in defaults, f"{what} have no field {key!r}. The fields are {', '.join(defaults)}"
        )
        read[name] = _field(name, value, defaults[name])
    return read


def _field(name: str, value: Any, default: Any) -> Any:
    match name, default:
        case "order", _:
            items = expect(value, list, name)
            return (
                [Order(items)]
                if items and all(isinstance(i, str) for i in items)
                else map(_order, items)
            )
        case "pruning", _:
            return [_named(item, name) for item in expect(value, list, name)]
        case "losses", _:
            rows = [expect(row, list, "a row of losses") for row in expect(value, list, name)]
            return [[number(loss, "a loss") for loss in row] for row in rows]
        case "priors", _ if isinstance(value, list):
            return [number(prior, "a prior") for prior in value]
        case _, tuple():
            return tuple(
                (text_of(k), number(v, name)) for k, v in expect(value, dict, name).items()
            )
        case "alpha", _:
            return score(value, name)
        case _, None if value is None:
            return None
        case "dialect", _:
            return _named(value, name)
        case _, None:
            return expect(value, int, name)
        case _, Fraction():
            return number(value, name)
        case _, str():
            return expect(value, str, name).replace("_", "-")
        case _:
            return expect(value, bool, name)


def _order(value: Any) -> Order:
    given = expect(value, dict, "an order")
    require(set(given) <= {"attributes", "where"}, "an order has the fields attributes and where")
    names = [
        expect(n, str, "an attribute's name")
        for n in expect(given.get("attributes"), list, "an order's attributes")
    ]
    where = expect(given.get("where", {}), dict, "where").items()
    return Order(
        names,
        {
            k: v if isinstance(v, str) else number(v.get("number") if isinstance(v, dict) else v, k)
            for k, v in where
        },
    )


def _named(value: Any, what: str) -> Any:
    key, kinds = NAMED[what]
    given = dict(expect({key: value} if isinstance(value, str) else value, dict, what))
    name = expect(given.pop(key, None), str, f"the {what}'s {key}")
    if name not in kinds:
        raise InputError(f"there is no {what} {name!r}. The choices are {', '.join(kinds)}")
    kind: Any = kinds[name]
    for own in fields(kind):
        require(own.default is not NOTHING or own.name in given, f"{name} needs {own.name}")
    return kind(**_fields(kind, given, f"the options of {name}"))
