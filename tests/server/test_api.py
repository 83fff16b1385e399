import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from udapi.tool.udpipeonline import UDPipeOnline
from ufal import udpipe

import tiny
from support import assert_refused, run_cli
from treeling import Parser, corpus
from treeling.corpus import drafts
from treeling.server import app, make_app
from treeling.server.batching import Batcher, ParseSettings

EVERYTHING = {"tokenizer": "", "tagger": "", "parser": ""}
TEXT = "Иван пие  чай. Котката спи."
GOLD = tiny.TEST.read_text(encoding="utf-8")


def result(client, **parameters):
    reply = client.post("/process", data=parameters)
    assert reply.status_code == 200, reply.text
    return reply.json()["result"]


def test_conllu_plus_keeps_its_columns(client):
    data = "# global.columns = ID FORM MY:GLOSS\n1\tспи\tsleeps\n\n"
    parsed = result(client, data=data, tagger="", parser="")
    assert parsed.startswith("# global.columns = ID FORM MY:GLOSS LEMMA")
    assert "\n1\tспи\tsleeps\t" in parsed


def test_only_the_started_models_can_be_named(client, server, model):
    assert server.startswith("http://127.0.0.1:")
    abilities = ["tokenizer", "tagger", "parser"]
    listed = {"models": {"bg-tiny": abilities, "model": abilities}, "default_model": "bg-tiny"}
    assert client.get("/models").json() == client.post("/models").json() == listed
    for name, found in (("", "bg-tiny"), ("bg", "bg-tiny"), ("model", "model")):
        assert client.get("/process", params={"data": "", "model": name}).json()["model"] == found
    refusal = client.get("/process", params={"data": "", "model": str(model)})
    assert (refusal.status_code, "Choose from: bg-tiny, model" in refusal.text) == (400, True)


def test_every_way_to_send_gives_the_commands_answer(client, model):
    expected = run_cli("parse", "-", "-m", model, stdin=TEXT).stdout
    replies = [
        client.get("/process", params={"data": TEXT} | EVERYTHING),
        client.post("/process", data={"data": TEXT} | EVERYTHING),
        client.post("/process", data=EVERYTHING, files={"data": ("a.txt", TEXT.encode("utf-16"))}),
        client.post("/process", data=EVERYTHING, files={"data": (None, TEXT)}),
        client.post("/process?tagger", content=f"tokenizer&parser=&data={TEXT}".encode()),
    ]
    answer = {"model": "bg-tiny", "acknowledgements": [], "result": expected}
    assert [reply.json() for reply in replies] == [answer] * 5


def test_sixteen_clients_each_get_their_own_answer(server, parser, raw):
    lines = raw.read_text(encoding="utf-8").split("\n")
    texts = ["\n".join(lines[start :: 1 + start]) for start in range(16)]

    def ask(text):
        with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
            return result(client, data=text, **EVERYTHING)

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(ask, texts))
    assert answers == ["".join(each.serialize() for each in parser.parse(text)) for text in texts]


def test_each_stage_fills_only_its_own_columns(client):
    def first(**parameters):
        return corpus.from_text(result(client, **parameters), "conllu")[0]

    assert set(first(data=TEXT, tokenizer="").upos) == {"_"}
    tagged = first(data=TEXT, tokenizer="", tagger="")
    assert ("_" in tagged.upos, set(tagged.heads)) == (False, {None})
    odd = tagged.annotated(upos=["SYM"] * 4, heads=[1] * 4)
    parsed = first(data=str(odd), parser="")
    assert (parsed.upos, parsed.heads.count(0)) == (odd.upos, 1)


def test_inputs_and_tokenizer_options(client):
    assert (
        result(client, data="a. b\u00a0c", input="horizontal", output="vertical") == "a.\nb c\n\n"
    )
    assert result(client, data="a\nb c", input="vertical", output="horizontal") == "a b\u00a0c\n"
    assert (
        result(client, data="Go. Stay", tokenizer="presegmented", output="horizontal")
        == "Go . Stay\n"
    )
    assert result(client, data=TEXT, input="generic_tokenizer", output="plaintext") == TEXT + "\n"
    assert "SpacesAfter" not in result(client, data=TEXT, tokenizer="normalized_spaces")
    assert "SpaceAfter=No|TokenRange=10:13" in result(client, data=TEXT, tokenizer="ranges")
    assert "TokenRange=3:4" in result(client, data="и\u0306 й", tokenizer="ranges")


def test_a_stage_called_none_is_off(client):
    def ask(**stages):
        return result(client, data=TEXT, tokenizer="", **stages)

    assert ask(tagger="none", parser="none") == ask()
    assert ask(tagger="", parser="none") == ask(tagger="") != ask()
    assert ask(tagger="none", parser="") == ask(parser="") != ask()


@pytest.mark.parametrize("stage", ["tagger", "parser"])
def test_one_stage_alone_writes_a_draft(client, stage):
    def ask(sentence, **options):
        return corpus.Sentence(result(client, data=str(sentence), **{stage: ""}, **options))

    of_text = ask(TEXT[:14], tokenizer="")
    of_draft = ask(result(client, data=TEXT[:14], **EVERYTHING))
    for sentence in (of_text, of_draft):
        assert (drafts.is_draft(sentence), drafts.human_annotation_hash(sentence)) == (True, None)
    gold = drafts.without_draft_mark(of_draft)
    of_gold = ask(gold)
    assert drafts.is_draft(of_gold)
    assert drafts.human_annotation_hash(of_gold) is not None
    assert str(ask(gold, keep="")) == str(gold)


def test_udapi_gets_its_sentences(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    found = UDPipeOnline("bg", server).segment_text(f"{TEXT}\nМария чете. Той спи.")
    assert found == ["Иван пие чай.", "Котката спи.", "Мария чете.", "Той спи."]


def rows(*cells):
    return "".join(f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for id, form, misc in cells) + "\n"


SPACED = (
    "# newdoc\n"
    + rows((1, "1 000", r"SpacesBefore=\t|SpacesInToken=1\s\s000"), (1.1, "e", "_"), (2, "b", "_"))
    + rows((1, "c", "SpacesAfter=\u00a0"), (2, "d", r"SpacesAfter=\n\n"))
    + "#newpar id = 2\n"
    + rows(("1-2", "ef", "SpaceAfter=No"), (1, "e", "_"), (2, "f", "_"), (3, "!", "_"))
    + rows((1, "g", r"SpacesAfter=\n"))
)
FORMATS = ["conllu", "conllu=v1", "conllu=v2", "horizontal", "vertical", "matxin"]
FORMATS += ["horizontal=paragraphs", "vertical=paragraphs", "plaintext=normalized_spaces"]


@pytest.mark.parametrize("format", FORMATS)
def test_output_formats_are_udpipes(client, format):
    data = GOLD if format == "matxin" else GOLD + SPACED
    assert result(client, data=data, output=format) == as_udpipe_writes(data, format)


def test_plain_text_has_the_spaces_that_udpipe_reads(client):
    assert result(client, data=SPACED, output="plaintext") == as_udpipe_writes(SPACED, "plaintext")


def test_udpipe_reads_back_unusual_spaces(client):
    text = "Иван\u00a0пие \u2003чай.\tКотката спи."
    parsed = result(client, data=text, **EVERYTHING)
    assert as_udpipe_writes(parsed, "plaintext") == f"{text} "
    assert result(client, data=parsed, output="plaintext") == f"{text}\n"
    assert "TokenRange=5:8" in result(client, data=text, tokenizer="ranges")


def as_udpipe_writes(data, format):
    reader, writer = (
        udpipe.InputFormat.newInputFormat("conllu"),
        udpipe.OutputFormat.newOutputFormat(format),
    )
    reader.setText(data)
    expected = ""
    while reader.nextSentence(sentence := udpipe.Sentence()):
        expected += writer.writeSentence(sentence)
    return expected + writer.finishDocument()


MULTIPART = {"content-type": "multipart/form-data; boundary=b"}
CYCLE = str(corpus.from_words(["a", "b"], 1).annotated(heads=[2, 1]))


@pytest.mark.parametrize(
    ("request_options", "status", "phrase"),
    [
        ({}, 400, "'data' is missing"),
        ({"json": {"data": "x"}}, 415, "no form"),
        ({"content": b"data=%FF%FD&tokenizer"}, 400, "UTF-8"),
        ({"content": b"a=1&" * 500}, 400, "malformed"),
        ({"content": b"--b\r\ncut short", "headers": MULTIPART}, 400, "malformed"),
        ({"content": b"--b\r\nno header\r\n--b--", "headers": MULTIPART}, 400, "malformed"),
        ({"data": {"data": "not CoNLL-U"}}, 400, "data, line 1"),
        ({"data": {"data": "", "output": "pdf"}}, 400, "no output 'pdf'"),
        ({"data": {"data": CYCLE, "parser": "", "keep": ""}}, 400, "cycle"),
        ({"data": {"data": "a " * 2001, "input": "horizontal"}}, 400, "Split it"),
        ({"data": {"data": "Aa. " * 100_001} | EVERYTHING}, 413, "200,000 words"),
        ({"content": b"data=" + b"a" * (5 << 20)}, 413, "4 MiB"),
        ({"content": [b"data=", *[b"a" * (1 << 20)] * 5]}, 413, "4 MiB"),
        ({"headers": {"host": "elsewhere.example"}}, 400, "host"),
    ],
)
def test_bad_requests_are_refused_and_the_server_goes_on(client, request_options, status, phrase):
    reply = client.post("/process", **request_options)
    assert (reply.status_code, phrase in reply.text) == (status, True), reply.text
    assert reply.headers["content-type"].startswith("text/plain")
    assert "root" in result(client, data="Иван спи.", **EVERYTHING)


def test_a_full_queue_is_refused(parser, monkeypatch):
    release, predict = threading.Event(), Parser.predict
    monkeypatch.setattr(app, "MAX_REQUESTS", 2)
    monkeypatch.setattr(Parser, "predict", lambda *a, **k: release.wait(30) and predict(*a, **k))

    async def statuses():
        transport = httpx.ASGITransport(make_app({"only": parser}))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            requests = [client.post("/process", data={"data": TEXT} | EVERYTHING) for _ in range(3)]
            for reply in asyncio.as_completed(requests):
                yield (await reply).status_code
                release.set()

    async def collect():
        return [status async for status in statuses()]

    assert asyncio.run(collect()) == [429, 200, 200]


def test_a_failing_piece_does_not_fail_those_batched_with_it(parser, monkeypatch):
    def run(_, sentences):
        return [1 / len(sentence) for sentence in sentences]

    async def ask():
        batcher, task = Batcher(), ParseSettings(parser, False, False)
        return await asyncio.gather(
            *(batcher.parse(task, [s]) for s in ("a", "")), return_exceptions=True
        )

    monkeypatch.setattr(ParseSettings, "run", run)
    good, bad = asyncio.run(ask())
    assert (good, type(bad)) == ([1], ZeroDivisionError)


def test_a_taken_port_is_reported(model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(run_cli("serve", "-m", model, "--port", taken.getsockname()[1]), "--port")
