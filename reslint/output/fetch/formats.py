"""`fetch` as text and as JSON."""

from collections import Counter

from reslint.output.escape import printable
from reslint.output.json_data import VERSION, dump
from reslint.output.printout import Printout
from reslint.reports.fetch.records import FetchedItem, FetchReport


def render_json(report: FetchReport) -> Printout:
    return dump({"version": VERSION, "store": report.store, "downloads": [item._asdict() for item in report.items]})


def render_text(report: FetchReport) -> Printout:
    if not report.items:
        return Printout("Nothing to fetch.\n")
    fetched = [item for item in report.items if item.outcome == "fetched"]
    counts = Counter(item.outcome for item in report.items)
    summary = f"{counts['fetched']:,} fetched, {counts['stored']:,} already in the store, {counts['failed']:,} failed."
    return Printout("".join(f"{printable(line)}\n" for line in (*map(_line, (*fetched, *report.failures)), summary)))


def _line(item: FetchedItem) -> str:
    line = f"{item.outcome:<7} {item.address} {item.version}".rstrip()
    return f"{line}: {item.why}" if item.why else line
