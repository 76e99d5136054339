"""What the quiz's commands print."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table

from finename.cli.report import counted, say
from finename.cli.terminal import console, printable
from finename.metrics.intervals import Estimate, share
from finename.quiz.figures import interval, p_value, points

if TYPE_CHECKING:
    from finename.quiz.building import Built
    from finename.quiz.comparison import Comparison, QuizResults
    from finename.quiz.running import Tally

_MOST_LEFT_OUT = 10


def show_built(built: "Built", miner: str | None, output: Path) -> None:
    say(f"Wrote {counted(built.questions, 'question')} over {built.classes:,} classes to {output}.")
    if miner:
        top1 = _with_interval(share(built.miner_right, built.questions))
        say(f"The miner, {miner}, gets {built.miner_right:,} right over all classes: {top1}.")
    for file, cause in list(built.left_out.items())[:_MOST_LEFT_OUT]:
        say(f"  Left out {file}: {cause}")
    if len(built.left_out) > _MOST_LEFT_OUT:
        say(f"  and {len(built.left_out) - _MOST_LEFT_OUT:,} more")


def show_tally(tally: "Tally", output: Path) -> None:
    say(f"{output} has {counted(tally.answered, 'reply', 'replies')} in this mode.")
    if tally.failed:
        say(f"{counted(tally.failed, 'call')} failed, the last with: {tally.cause}")
    if left := tally.failed + tally.unasked:
        say(f"Run the command again to ask the other {left:,}.")
    if tally.answered:
        say(f"Score them with: finename quiz score {output}")


def show_comparison(comparison: "Comparison", page: Path) -> None:
    for results in comparison.results:
        _show_results(results)
    for summary in comparison.summaries:
        if len(summary.results) > 1 and summary.standings:
            say(summary.title)
            _show_table(
                ["Model", "Exact %", "Lenient %"],
                [
                    [each.title, _with_interval(each.exact), _with_interval(each.lenient)]
                    for each in summary.standings
                ],
            )
    say(f"Open {page} for the plots, classes and confused pairs. The tables are beside it.")


def _show_results(results: "QuizResults") -> None:
    from finename.quiz.marking import OUTCOMES

    total = len(results.quiz.questions)
    say(f"{results.quiz.name}: {counted(total, 'question')}, with 95% intervals")
    rows = []
    for sheet in results.sheets:
        rest = [f"{sheet.count(each):,} {each}" for each in OUTCOMES[1:] if sheet.count(each)]
        rest += [f"{total - sheet.asked:,} not asked"] * (sheet.asked < total)
        rows.append(
            [
                sheet.title + " (miner)" * sheet.is_miner,
                _with_interval(sheet.exact),
                _with_interval(sheet.lenient),
                f"{sum(sheet.tokens):,}" if sheet.tokens else "",
                ", ".join(rest),
            ]
        )
    _show_table(["Model", "Exact %", "Lenient %", "Tokens", "The rest"], rows)
    if results.tests:
        _show_table(
            ["Ahead", "Behind", "Gap", "p"],
            [
                [test.better.title, test.worse.title, _with_interval(test.gap), p_value(test.p)]
                for test in results.tests
            ],
        )


def _show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*(Column(each, overflow="fold") for each in headings), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(printable, row))
    terminal = console()
    if not terminal.is_terminal:
        terminal.width = 400  # A row of a log should stay on one line.
    terminal.print(table)


def _with_interval(estimate: Estimate) -> str:
    return f"{points(estimate)} ({interval(estimate)})"
