import pytest
import typer
from typer.testing import CliRunner

from treeling.cli.analyze import analyze
from treeling.cli.translit import translit


@pytest.fixture
def command():
    """Run `translit` or `analyze` in this process, and give its output."""
    app = typer.Typer()
    app.command()(translit)
    app.command()(analyze)

    def run(*arguments, stdin=None):
        arguments = list(map(str, arguments))
        result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run
