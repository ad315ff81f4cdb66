from typing import Annotated

from typer import Option

from fuseloc.cli import options, table_options
from fuseloc.cli.terminal import terminal

Scheme = Annotated[str, Option("--scheme", metavar="NAME", help="The scheme that judges subsets, as compare names it.")]
Tolerance = Annotated[float, Option("--tolerance", metavar="LOSS", help="The accuracy that you will give up.")]
Keep = Annotated[list[str] | None, Option("--keep", metavar="A,B", help="Predictors that must stay. Repeatable.")]
Cost = Annotated[
    list[str] | None,
    Option(
        "--cost",
        metavar="COSTS",
        help="Prefer cheap predictors: `a=600,b=90`, a file of names and costs, or `measured` for collect's times.",
    ),
]


def select(
    table: table_options.Table,
    output: options.OutputFolder,
    truth: table_options.Truth = "truth",
    columns: options.Columns = None,
    scheme: Scheme = "logistic-scores",
    tolerance: Tolerance = 0.01,
    keep: Keep = None,
    cost: Cost = None,
    seed: table_options.Seed = 0,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Find the fewest predictors in a table of calls that do as well as all."""
    import fuseloc
    from fuseloc.data.storage.outputs import check_output
    from fuseloc.report.selection import FILES, save_selection

    with terminal(quiet) as progress:
        check_output(output, FILES, [table], command="select")
        costs = ",".join(cost) if cost else None
        own = {"columns": columns, "scheme": scheme, "tolerance": tolerance, "keep": ",".join(keep or ()), "seed": seed}
        selection = fuseloc.select(table, truth, **own, cost=costs, jobs=jobs, progress=progress)
        save_selection(selection, output, table)
    if not quiet:
        print(selection.recommendation)
        print(table_options.next_steps(f"{selection.run['scheme']} on that set", table, output))
