import pytest
from hypothesis import given
from hypothesis import strategies as st

from reslint.manifest import parse as parsing
from reslint.manifest.documents import sniff_kinds, split_documents
from reslint.manifest.flaws import NotRead
from reslint.manifest.nodes import Place, Scalar, to_data, walk
from reslint.manifest.parse import ParseError, parse
from reslint.manifest.read import ManifestReader


def data(text):
    return to_data(parse(text, Place("a.yaml")).root)


@pytest.fixture(params=["libyaml", "pure"])
def parser(request, monkeypatch):
    if request.param == "pure":
        monkeypatch.setattr(parsing, "CParser", None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{cpu: 1, <<: {cpu: 2}}", {"cpu": 2}),
        ("{<<: {cpu: 2}, cpu: 1}", {"cpu": 1}),
        ("{<<: [{cpu: 1}, {cpu: 2, a: 3}]}", {"cpu": 1, "a": 3}),
        ("a: 1\na: 2", {"a": 2}),
        ("[&x 1, *x, &x 2, *x]", [1, 1, 2, 2]),
        ("[=, no, 010, '010', 1:30]", ["=", False, 8, "010", "1:30"]),
        ("{image: app:1, url: http://a:80/b}", {"image": "app:1", "url": "http://a:80/b"}),
        ('{"a":"b:c", d: [e:f]} # g:h', {"a": "b:c", "d": ["e:f"]}),
        ("a: !custom b", {"a": "b"}),
    ],
)
def test_it_reads_what_kubectl_reads(parser, text, expected):
    assert data(text) == expected


def test_json_may_escape_an_emoji():
    assert data('{"a": "\\ud83d\\ude00", "b": 1}')["b"] == 1


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nb: *nowhere\n", 12, "not defined"),
        ("a: &x\n  b: *x\n", 12, "contains itself"),
        ("a:\n\tb: 1\n", 12, "tab"),
        ("a: 1\nb: \x07\n", 12, "control"),
        ("a: 1\n<<: 2\n", 12, "`<<`"),
        ("a: 1\n...\nb: 2\n", 12, "ignores the rest"),
    ],
)
def test_an_error_names_its_line_in_the_file(parser, text, line, words):
    with pytest.raises(ParseError) as raised:
        parse(text, Place("a.yaml", 11))
    assert (raised.value.span.line, words in raised.value.problem) == (line, True)


def test_only_a_repeated_key_is_a_duplicate():
    parsed = parse("<<: {a: 1}\na: 2\nb: 3\nb: 4\n", Place("a.yaml"))
    assert [(one.key.text, one.key.span.line, one.first_key.span.line) for one in parsed.duplicates] == [("b", 4, 3)]


def test_documents_are_split_by_line():
    text = "a: 1\n--- # two\nb: |\n  ---\n---\n\n--- c\nd: 1"
    assert [one[:3] for one in split_documents(text)] == [("a: 1\n", 1, ""), ("b: |\n  ---\n", 3, ""), ("d: 1", 8, "c")]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("apiVersion: v1\nkind: Pod\n", ["Pod"]),
        ("  'kind': \"Pod\"\n  apiVersion: v1\n", ["Pod"]),
        ("# note\n{apiVersion: v1, kind: Pod}", ["Pod"]),
        ("kind: Deployment\nreplicas: 1\n", []),
        ("- k8s:\n    definition:\n      apiVersion: v1\n      kind: Pod\n", []),
    ],
)
def test_a_kind_is_seen_without_parsing(text, kinds):
    assert sniff_kinds(text) == kinds


PIECES = [
    "---",
    "\n",
    "\n",
    " ",
    "  ",
    "- ",
    ": ",
    ":",
    "#",
    "{",
    "}",
    "[",
    "]",
    ",",
    '"',
    "'",
    "|",
    "&a ",
    "*a",
    "<<",
    "é",
]
PIECES += [
    "...",
    "\t",
    "{{",
    "}}",
    "!!binary ",
    "kind",
    "Pod",
    "spec",
    "containers",
    "resources",
    "limits",
    "cpu",
    "1",
    "items",
]
HEADS = ["", "apiVersion: v1\nkind: Pod\n", "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - image: a\n    "]
HEADS += [f"apiVersion: v1\nkind: {kind}\nspec:\n  " for kind in ("LimitRange", "ResourceQuota", "Thing")]
noise = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(noise)
def test_each_document_stands_at_the_line_that_it_claims(text):
    lines = text.split("\n")
    for document in split_documents(text):
        assert "\n".join(lines[document.line - 1 :]).startswith(document.text) or text.lstrip().startswith("{")


@given(st.sampled_from(HEADS), noise)
def test_no_text_is_a_fault_of_the_reader(head, text):
    flaws = [flaw for manifest in ManifestReader().read(head + text, "a.yaml") for flaw in manifest.flaws]
    assert not [flaw for flaw in flaws if isinstance(flaw, NotRead) and flaw.reason == "fault"]
    assert all(1 <= flaw.span.line <= (head + text).count("\n") + 1 for flaw in flaws)


@given(st.dictionaries(st.text("abé漢", min_size=1), st.text("abé漢😀", min_size=1), min_size=1), st.booleans())
def test_a_span_covers_its_scalar(entries, flow):
    pairs = [f"{key}: {value}" for key, value in entries.items()]
    text = f"{{{', '.join(pairs)}}}" if flow else "\n".join(pairs)
    scalars = [node for _, node in walk(parse(text, Place("a.yaml")).root) if isinstance(node, Scalar)]
    marked = [text.split("\n")[node.span.line - 1][node.span.column - 1 : node.span.end_column - 1] for node in scalars]
    assert marked == list(entries.values())
