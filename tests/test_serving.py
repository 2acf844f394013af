import asyncio
import html
import http.client
import json
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

import pytest
import toy
from stand_in_hub import serving
from udapi.core.document import Document as UdapiDocument
from udapi.tool.udpipeonline import UDPipeOnline

import ud_research
from ud_research.corpus.reading import read_lines
from ud_research.errors import InputError
from ud_research.serving.app import create_app
from ud_research.serving.udpipe import Job
from ud_research.serving.worker import Worker

TEXT = "Le chat rêve du marché.  Les ponts sortent parci.\n\nLe port doute 10 000 fois.\n"
ALL = {"tokenizer": "", "tagger": "", "parser": ""}
LIMIT = 200 * 1024


@pytest.fixture(scope="module")
def nlp(run):
    return ud_research.load(run)


@pytest.fixture(scope="module")
def url(nlp, run):
    other = ud_research.load(run, confidence=True)
    with serving(create_app({"toy": nlp, "<old>-1": other}, LIMIT, ["127.0.0.1"], ["https://editor.example"])) as url:
        yield url


def fetch(url, body=None, headers=None):
    try:
        response = urlopen(Request(url, urlencode(body).encode() if isinstance(body, dict) else body, headers or {}))
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.headers


def process(url, **parameters):
    status, body, _ = fetch(url + "/process", parameters)
    assert status == 200, body
    return json.loads(body)["result"]


def words(conllu):
    return [word for sentence in read_lines(conllu.splitlines()) for word in sentence]


def test_every_way_to_send_a_text_gives_the_parser_s_output(url, nlp):
    expected = {"model": "toy", "acknowledgements": [], "result": str(nlp(TEXT))}
    assert json.loads(fetch(f"{url}/process?tokenizer&tagger&parser&data={quote(TEXT)}")[1]) == expected
    assert json.loads(fetch(f"{url}/process", f"tokenizer=&tagger=&parser=&data={TEXT}".encode())[1]) == expected
    upload = f'--b\r\nContent-Disposition: form-data; name="data"; filename="a.txt"\r\n\r\n{TEXT}\r\n--b--\r\n'
    multipart = {"Content-Type": "multipart/form-data; boundary=b"}
    assert json.loads(fetch(f"{url}/process?tokenizer&tagger&parser", upload.encode(), multipart)[1]) == expected
    assert process(url, data="\ufeff" + TEXT.replace("\n", "\r\n"), **ALL) == expected["result"]
    assert process(url, data="", **ALL) == ""


def test_udapi_s_client_gets_trees(url, nlp):
    client = UDPipeOnline("toy", url)
    assert client.list_models() == ["toy", "<old>-1"]
    assert client.perform_request({"data": "Le chat rêve.", **ALL}) == str(nlp("Le chat rêve."))
    assert client.segment_text(TEXT) == [sentence.text for sentence in nlp(TEXT)]
    root = UdapiDocument().create_bundle().create_tree()
    root.text = "Le chat rêve du marché."
    client.tokenize_tag_parse_tree(root)
    expected = [(word.form, word.head, word.deprel) for word in nlp(root.text).words]
    assert [(node.form, node.parent.ord, node.deprel) for node in root.descendants] == expected
    root.flatten()
    client.tag_parse_tree(root)
    assert [(node.form, node.parent.ord, node.deprel) for node in root.descendants] == expected


def test_a_model_is_chosen_by_the_first_words_of_its_name(url):
    assert json.loads(fetch(url + "/models", b"")[1])["default_model"] == "toy"
    answer = json.loads(fetch(url + "/process", {"data": TEXT, "model": "<old>", **ALL})[1])
    assert answer["model"] == "<old>-1" and "Confidence" in answer["result"]


def test_only_the_steps_that_are_asked_for_change_columns(url):
    assert {(w.lemma, w.upos, w.head, w.deprel) for w in words(process(url, data=TEXT, tokenizer=""))} == {
        ("_", "_", None, "_")
    }
    assert all(w.upos != "_" and w.head is None for w in words(process(url, data=TEXT, tokenizer="", tagger="")))
    given = toy.write(Path("given.conllu"), toy.sentences(3), lemma="_", xpos="mine", deprel="mine", deps="0:mine")
    data = given.read_text(encoding="utf-8")
    assert process(url, data=data) == data
    assert all(
        w.xpos != "mine" and (w.deprel, w.deps) == ("mine", "0:mine") for w in words(process(url, data=data, tagger=""))
    )
    assert all(
        (w.lemma, w.xpos) == ("_", "mine") and w.deprel != "mine" for w in words(process(url, data=data, parser=""))
    )


def test_tokenizer_options_and_formats(url, nlp):
    ranged = process(url, data=TEXT, tokenizer="ranges;normalized_spaces")
    assert "Spaces" not in ranged and "TokenRange=3:7" in ranged
    assert process(url, data=TEXT, **ALL | {"tokenizer": "presegmented"}) == str(nlp(TEXT, input="sentences"))
    assert process(url, data=TEXT, input="generic_tokenizer", output="plaintext") == TEXT
    horizontal = "Le chat rêve de le marché .\nLes ponts sortent par ci .\n\nLe port doute 10\u00a0000 fois .\n"
    assert process(url, data=TEXT, tokenizer="", output="horizontal=paragraphs") == horizontal
    vertical = process(url, data=TEXT, tokenizer="", output="vertical")
    assert vertical == "".join("".join(f"{word.form}\n" for word in sentence) + "\n" for sentence in nlp(TEXT))
    for listed, input in ((horizontal, "horizontal"), (vertical.replace("ci\n.\n", "ci\n.\n\n"), "vertical")):
        assert process(url, data=listed, input=input, output="horizontal=paragraphs") == horizontal
        assert words(process(url, data=listed, input=input))[-3].form == "10 000"
    assert process(url, data="du\tADP\r\nchat\r\n\r\nrêve", input="vertical", output="horizontal") == "du chat\nrêve\n"


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        ("/process", {"tokenizer": ""}, {}, 400, "'data' is required"),
        ("/process", {"data": "a", "model": "czech"}, {}, 400, "'czech' does not exist: choose from toy"),
        ("/process", {"data": "Le chat"}, {}, 400, "send 'tokenizer'. data:1: expected 10"),
        ("/process", {"data": "a", "input": "xml"}, {}, 400, "Unknown input format 'xml'"),
        ("/process", {"data": "a", "output": "matxin"}, {}, 400, "Unknown output format 'matxin'"),
        ("/process", {"data": "a", "tokenizer": "joint_with_parsing"}, {}, 400, "Unknown option 'joint_with"),
        ("/process", {"data": "a", "parser": "none"}, {}, 400, "parser takes no options"),
        ("/process", {"data": "a\0", "tokenizer": ""}, {}, 400, "NUL"),
        ("/process", {"data": "a " * 5001, "input": "horizontal"}, {}, 400, "limit is 5,000"),
        ("/process", b"tokenizer&data=r%EAve", {}, 400, "not in UTF-8"),
        ("/process", b'{"data": "a"}', {"Content-Type": "application/json"}, 400, "Unsupported Content-Type"),
        ("/process", b"--b\r\n\r\na", {"Content-Type": "multipart/form-data; boundary=b"}, 400, "cut short"),
        ("/process", b"a" * 100 * LIMIT, {}, 413, "limit of 200 kB"),
        ("/process", iter([b"a" * LIMIT] * 2), {}, 413, "limit of 200 kB"),
        ("/parse", None, {}, 404, "/process"),
        ("/models", None, {"Host": "elsewhere.example"}, 400, "host"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_its_cause(url, path, body, headers, status, cause):
    found, text, sent = fetch(url + path, body, headers)
    assert (found, sent.get_content_type()) == (status, "text/plain") and cause in text


def test_a_large_request_is_refused_before_its_body_is_sent(url):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=3)
    connection.request("POST", "/process", headers={"Content-Length": str(10**12)})
    response = connection.getresponse()
    assert response.status == 413 and b"--max-request-size" in response.read()
    connection.close()


def test_only_the_sites_that_are_named_may_read_answers(url):
    for origin, allowed in {"https://editor.example": "https://editor.example", "https://other.example": None}.items():
        assert fetch(url + "/models", None, {"Origin": origin})[2]["Access-Control-Allow-Origin"] == allowed


def test_sixteen_clients_get_the_answers_of_one(url, nlp):
    asked = [(" ".join(s.text for s in toy.sentences(1 + seed % 7, seed)), seed % 2) for seed in range(64)]
    with ThreadPoolExecutor(16) as clients:
        answers = clients.map(lambda a: process(url, data=a[0], **ALL | {"tokenizer": "presegmented" * a[1]}), asked)
        assert list(answers) == [str(nlp(text, input="sentences" if lines else "text")) for text, lines in asked]


def test_waiting_requests_share_a_batch_and_a_bad_one_fails_alone(nlp):
    class Held:
        """Keeps the worker busy until the other requests are waiting."""

        def pipe(self, texts, input):
            assert released.wait(10)
            batches.append(texts := list(texts))
            return nlp.pipe(texts, input)

    async def ask():
        worker = Worker(Held())
        jobs = [Job.from_parameters({"data": text, **ALL | {"tokenizer": "presegmented"}}) for text in texts]
        answers = asyncio.gather(*map(worker, jobs), return_exceptions=True)
        await asyncio.sleep(0.01)
        released.set()
        return await answers

    released, batches, texts = threading.Event(), [], ["Le chat rêve.", "a" * 100_002, "Le port doute.", "Le pont"]
    answers = asyncio.run(ask())
    assert isinstance(answers.pop(1), InputError) and max(map(len, batches)) > 1
    assert answers == [str(nlp(text, input="sentences")) for text in texts if len(text) < 100]


def test_the_page_shows_text_as_text_and_saves_conllu(url, nlp):
    text = "\nLe </textarea><script>alert(1)</script> {chat} &amp; rêve.\nLe port."
    form = {"data": text.replace("\n", "\r\n"), "model": "toy"}
    status, page, headers = fetch(url, form)
    assert status == 200 and page.count("<svg") == len(nlp(text)) and "<script" not in page and "<old>" not in page
    assert html.unescape(re.search(r"(?s)<textarea[^>]*>\n(.*)</textarea>", page)[1]) == form["data"]
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    _, saved, headers = fetch(url, form | {"save": ""})
    assert saved == str(nlp(text)) and headers.get_filename() == "parsed.conllu"
    status, page, _ = fetch(url, {"data": "Le chat", "model": "<b>"})
    assert status == 400 and "&lt;b&gt;" in page and "Le chat</textarea>" in page


def test_the_command_listens_on_loopback_and_needs_no_torch(run, nlp):
    program = "import sys; sys.modules['torch'] = None; from ud_research.cli.main import main; main()"
    arguments = [sys.executable, "-c", program, "serve", run / "model", f"b={run}", "--port=0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.fullmatch(r"Serving a, b at (http://127\.0\.0\.1:\d+)\n", server.stdout.readline())[1]
            assert process(url, data=TEXT, model="b", **ALL) == str(nlp(TEXT))
            assert fetch(url, None, {"Host": "elsewhere.example"})[0] == 400
            assert fetch(f"{url}/process?data={'a' * 2**20}")[0] == 413
        finally:
            server.terminate()


def test_the_command_names_what_stops_it(run, command, monkeypatch):
    with pytest.raises(SystemExit, match="would both be called a"):
        command("serve", run, run / "model")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="another --port"):
        command("serve", run, "--port", taken.getsockname()[1])
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(SystemExit, match=r"needs uvicorn.*\[serve\]"):
        command("serve", run)
