from click.testing import CliRunner

from treelaws.cli import main


def run(words, status=0, given=None):
    result = CliRunner().invoke(main, words.split(), input=given, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
