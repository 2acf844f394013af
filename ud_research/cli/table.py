"""`ud-research table`: run what is missing or out of date, then write it."""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ud_research.errors import InputError
from ud_research.files import standard_output, write_text
from ud_research.tables.cells import table_caption, table_lines, table_mistakes
from ud_research.tables.formats import comma_separated, latex, markdown
from ud_research.tables.plan import TablePlan, is_metric, read_plan
from ud_research.tables.results import read_runs


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("folder", help="holds table.yaml")
    command.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="for the runs, such as trainer.threads=1")
    command.add_argument(
        "--row", dest="rows", action="append", metavar="NAME", help="train this row only; may be repeated"
    )
    command.add_argument("--no-train", action="store_true", help="use the stored results, current or not")


def main(arguments: Namespace) -> None:
    plan = read_plan(Path(arguments.folder))
    if unknown := set(arguments.rows or ()) - {name for row in plan.rows for name in (row.name, row.written)}:
        raise InputError(f"The table has no row {unknown.pop()}.")
    if not arguments.no_train:
        from ud_research.cli.table_runs import bring_up_to_date  # stored results need no torch

        names = [row.name for row in plan.rows if not arguments.rows or {row.name, row.written} & {*arguments.rows}]
        if not bring_up_to_date(plan, names, arguments.overrides):
            print("These rows are done. The table is written once the others are too.", file=sys.stderr)
            return
    _write(plan)


def _write(plan: TablePlan) -> None:
    table = read_runs(plan)
    lines, caption = table_lines(plan, table), table_caption(plan, table)
    text = markdown(lines, caption)
    write_text(plan.folder / "table.md", text)
    write_text(plan.folder / "table.tex", latex(lines, caption))
    write_text(plan.folder / "table.csv", comma_separated(lines))
    if plan.page:
        page, name = plan.folder / plan.page, plan.folder.resolve().name
        opening, closing = f"<!-- table {name} -->\n", "<!-- end of table -->"
        between = re.compile(f"{re.escape(opening)}.*?{closing}", re.DOTALL)
        content, found = between.subn(lambda _: opening + text + closing, page.read_text(encoding="utf-8"))
        if not found:
            raise InputError(f"{page} has no place for the table. Add the lines {opening.strip()} and {closing}.")
        write_text(page, content)
    standard_output().write(text)
    if any(row.unit for row in plan.rows) and any(map(is_metric, plan.columns)):
        from ud_research.tables.curve import learning_curve  # matplotlib is slow to import

        plot = learning_curve(plan, table)
        for name in ("curve.png", "curve.pdf"):
            plot.save(plan.folder / name)
    if plan.errors:
        from ud_research.evaluation.errors.report import ErrorReport

        ErrorReport(table_mistakes(plan, table)).save(plan.folder / "errors")
