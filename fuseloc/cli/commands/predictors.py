def predictors() -> None:
    """List the predictors, and whether each is ready to run."""
    import fuseloc

    table = fuseloc.predictors()
    table["ready"] = table["ready"].map({True: "yes", False: "no"})
    rows = [list(table.columns), *table.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
