"""What the quiz's commands print."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Column, Table

from finename.cli.report import say
from finename.cli.terminal import console, printable
from finename.metrics.intervals import share
from finename.plurals import counted
from finename.quiz.wording import lead, p_value, with_interval

if TYPE_CHECKING:
    from finename.quiz.building import Built
    from finename.quiz.comparison import Comparison, ModelScore, QuizResults
    from finename.quiz.marking import Sheet
    from finename.quiz.running import Tally

_MOST_LEFT_OUT = 10


def show_built(built: "Built", output: Path) -> None:
    say(f"Wrote {counted(built.questions, 'question')} over {built.classes:,} classes to {output}.")
    if miner := built.miner:
        top1 = with_interval(share(built.miner_right, built.questions))
        say(f"The miner, {miner}, gets {built.miner_right:,} right over all classes: {top1}.")
    for file, cause in list(built.left_out.items())[:_MOST_LEFT_OUT]:
        say(f"  Left out {file}: {cause}")
    if len(built.left_out) > _MOST_LEFT_OUT:
        say(f"  and {len(built.left_out) - _MOST_LEFT_OUT:,} more")


def show_tally(tally: "Tally") -> None:
    output = tally.replies
    if output.exists():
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
        if len(summary.results) > 1 and summary.model_scores:
            say(summary.title)
            _show_accuracies((each.title, each) for each in summary.model_scores)
    say(f"Open {page} for the plots, classes and confused pairs. The tables are beside it.")


def _show_results(results: "QuizResults") -> None:
    from finename.quiz.marking import OUTCOMES

    questions = counted(len(results.quiz.questions), "question")
    say(f"{results.quiz.name}: {questions}, with 95% intervals")
    _show_accuracies((each.title + " (miner)" * each.is_miner, each) for each in results.sheets)
    rows = []
    for sheet in results.sheets:
        counts = [sheet.asked, *map(sheet.count, OUTCOMES[1:])]
        tokens = f"{sum(sheet.tokens):,}" if sheet.tokens else ""
        rows.append([sheet.title, *(f"{count:,}" for count in counts), tokens])
    _show_table(["Model", "Asked", *map(str.capitalize, OUTCOMES[1:]), "Tokens"], rows)
    if results.tests:
        _show_table(
            ["Model", "Result", "Other model", "Gap", "p"],
            [
                [better.title, lead(gap, p), worse.title, with_interval(gap), p_value(p)]
                for better, worse, _, gap, p in results.tests
            ],
        )


def _show_accuracies(titled: Iterable[tuple[str, "Sheet | ModelScore"]]) -> None:
    rows = [
        [title, with_interval(each.exact), with_interval(each.lenient)] for title, each in titled
    ]
    _show_table(["Model", "Exact %", "Lenient %"], rows)


def _show_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(*(Column(each, overflow="fold") for each in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    terminal = console()
    if not terminal.is_terminal:
        terminal.width = 400  # A row of a log should stay on one line.
    terminal.print(table, "")
