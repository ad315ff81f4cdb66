from typing import Annotated

from typer import Option

from fuseloc.cli import options, table_options
from fuseloc.cli.terminal import terminal

Schemes = Annotated[str | None, Option("--schemes", metavar="A,B,C", help="Run these schemes alone.")]


def compare(
    table: table_options.Table,
    output: options.OutputFolder,
    truth: table_options.Truth = "truth",
    columns: options.Columns = None,
    schemes: Schemes = None,
    seed: table_options.Seed = 0,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare ensemble schemes and single predictors on a table of calls."""
    import fuseloc
    from fuseloc.data.storage.outputs import check_output
    from fuseloc.report.comparison import FILES, save_comparison

    with terminal(quiet) as progress:
        check_output(output, FILES, [table], command="compare")
        own = {"columns": columns, "schemes": schemes, "seed": seed}
        comparison = fuseloc.compare(table, truth, **own, jobs=jobs, progress=progress)
        save_comparison(comparison, output, table)
    if not quiet:
        print(comparison.schemes.loc[:, :"coverage"].to_string(index=False, float_format="%.3f"))
        print(f"\n{comparison.recommendation}")
        print(table_options.next_steps(comparison.fit.about["scheme"], table, output))
