"""``python -m treelaws`` is the ``treelaws`` command."""

from treelaws.cli import main

if __name__ == "__main__":
    main(prog_name="treelaws")
