"""A tree file remembers how its table was read: the markers of a missing value, and the weights."""

import json
from pathlib import Path

import pytest

import treelaws as tl
from tests.cli.running import run


def test_the_tree_file_remembers_what_meant_missing():
    Path("data.csv").write_text("x,y\n1,P\n2,Q\nnone,Q\n3,Q\n")
    run("grow data.csv --na none -o tree.json")
    run("prune tree.json data.csv --method collapse -o tree.json")
    assert json.loads(Path("tree.json").read_text())["version"] == 1
    assert run("check tree.json data.csv").exit_code == 0
    assert tl.predict("tree.json", "data.csv") == list("PQQQ")


def test_its_markers_and_the_usual_ones_hold_in_every_table_that_meets_the_tree():
    Path("data.csv").write_text("x,y\n1,P\n2,Q\nnone,Q\n3,Q\n")
    Path("usual.csv").write_text("x,y\n1,P\n2,Q\nNA,Q\n3,Q\n")
    Path("both.csv").write_text("x,y\n1,P\nnone,Q\nNA,Q\n")
    run("grow data.csv --na none -o tree.json")
    for command in ("check", "path"):
        assert run(f"{command} tree.json usual.csv --validation both.csv").exit_code == 0
    assert tl.check("tree.json", "usual.csv", validation="both.csv")
    assert tl.choose_alpha("tree.json", "usual.csv", validation="both.csv").chosen.leaves == 2
    pruned = tl.prune("tree.json", "usual.csv", tl.ReducedError(), validation="both.csv")
    assert pruned.na == ("", "none")


@pytest.mark.parametrize("pruning", ["", "--prune reduced-error"])
@pytest.mark.parametrize("rows", ["NA,P\nNA,P\nEU,Q\n", "EU,P\nAS,Q\nAS,NA\n"])
def test_a_validation_table_is_read_as_it_was_in_growing(rows, pruning):
    """With markers of its own, NA is a category or a class, even if no training row has it."""
    Path("data.csv").write_text("region,y\nEU,P\nEU,P\n-,Q\nAS,Q\nAS,Q\n")
    Path("held.csv").write_text("region,y\n" + rows)
    run(f"grow data.csv --na - --validation held.csv {pruning} -o tree.json")
    assert run("check tree.json data.csv --validation held.csv").exit_code == 0
    with pytest.warns(tl.TableWarning, match="'NA', which is read as a new category"):
        assert tl.check("tree.json", "data.csv", validation="held.csv")


def test_a_usual_marker_is_missing_among_the_categories_of_the_training_table():
    Path("data.csv").write_text("c,y\na,P\nb,Q\nb,Q\n-,P\n")
    run("grow data.csv --na - -o tree.json")
    Path("data.csv").write_text("c,y\na,P\nb,Q\nb,Q\n?,P\n")
    assert tl.check("tree.json", "data.csv")


def test_a_column_with_no_categories_does_not_change_how_the_others_are_read():
    Path("data.csv").write_text("x,note,y\n1,,P\n2,,Q\n-,,Q\n")
    Path("new.csv").write_text("x,note\nNA,\n1,\n")
    run("grow data.csv --na - --categorical note -o tree.json")
    assert tl.predict("tree.json", "new.csv") == ["Q", "P"]


@pytest.mark.parametrize("marker", ["-999", "none"])
def test_diff_reads_its_table_with_the_markers_of_the_trees(marker):
    for label in "PQ":
        Path("data.csv").write_text(f"x,y\n1,P\n2,Q\n{marker},{label}\n3,Q\n")
        run(f"grow data.csv --na {marker} -o {label}.json")
    assert tl.diff("P.json", "Q.json", data="data.csv").differing_rows == 1


def test_diff_gives_neither_tree_the_markers_of_the_other():
    Path("data.csv").write_text("x,y\n1,P\n2,Q\n3,Q\n4,Q\n-999,P\n")
    run("grow data.csv --na -999 -o marked.json")
    run("grow data.csv -o plain.json")
    with pytest.warns(tl.TableWarning, match="different markers"):
        assert tl.diff("marked.json", "plain.json", data="data.csv").differing_rows == 0


def test_a_warning_says_how_to_weigh_a_validation_table():
    """The split mends one validation row of weight 1, and spoils two of weight 1/4."""
    Path("data.csv").write_text("x,w,y\n1,1,P\n2,2,Q\n")
    Path("held.csv").write_text("x,w,y\n1,1,P\n1,0.25,Q\n1,0.25,Q\n")
    run("grow data.csv --weight w -o tree.json")
    words = "prune tree.json data.csv --method reduced-error --validation held.csv"
    plain, weighed = run(words), run(f"{words} --weight w")
    assert plain.stderr == "warning: the validation rows are weighted by 'w' only with --weight w\n"
    assert "(pruned)" in plain.stdout
    assert "(pruned)" not in weighed.stdout and not weighed.stderr
