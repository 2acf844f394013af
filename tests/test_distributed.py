"""Real processes on the CPU, which meet on the loopback address."""

import signal
import socket
import time

import pytest
import toy
from helpers import finish, read, same_weights, start, tiny

import ud_research
from ud_research.corpus.splits import read_split
from ud_research.corpus.treebanks import DataFile
from ud_research.training.finetuning import raw_scores


def test_a_ddp_sweep_scores_three_sentences_as_one_device_does(run, tmp_path):
    dev = tmp_path / "dev.conllu"
    sentences = toy.sentences(3, seed=7)
    for sentence in sentences:
        sentence.comments.insert(0, "# newpar")
    sentences[2].words[0].head = 3  # an error in the score, which a repeated or dropped sentence would shift
    dev.write_text(toy.conllu(sentences), encoding="utf-8")
    treebank = toy.write_treebank(tmp_path / "treebank")
    overrides = f"init_from={run}", f"data.dev=[{dev}]", "trainer=ddp", "trainer.devices=2", "seed=1,2", "run_dir=sweep"
    finish(start(*tiny(treebank, *overrides), "-m"))
    jobs = list(tmp_path.glob("sweep/mini-*"))
    assert sorted(read(job / "run.json")["seed"] for job in jobs) == [1, 2]
    for job in jobs:
        record = read(job / "run.json")
        assert record["hardware"]["processes"] == 2
        assert 50 < record["best_dev"]["score"] < 100
        assert record["best_dev"]["score"] == pytest.approx(
            raw_scores(ud_research.load(job), read_split([DataFile(dev)]))["LAS"]
        )


def test_two_ranks_stopped_and_resumed_equal_two_unbroken_nodes(treebank, tmp_path):
    common = "finetune.max_steps=50", "trainer.checkpoint_every=5"
    overrides = tiny(treebank, *common, "trainer=ddp", "trainer.devices=2", "run_dir=a", "cache_dir=cache-a")
    process = start(*overrides)
    while process.poll() is None and not (tmp_path / "a" / "checkpoints" / "finetune.ckpt").exists():
        time.sleep(0.02)
    process.send_signal(signal.SIGTERM)
    assert "Stopped at step" in finish(process, status=143)
    assert "Resuming finetune" in finish(start(*overrides))

    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    meeting = "trainer=multinode", "trainer.devices=1", "trainer.master_addr=127.0.0.1", f"trainer.master_port={port}"
    nodes = [start(*tiny(treebank, *common, *meeting, "run_dir=b", f"trainer.node_rank={rank}")) for rank in (0, 1)]
    for node in nodes:
        finish(node)
    assert same_weights("a", "b")


def test_an_error_in_a_process_comes_out_plain(tmp_path):
    output = finish(start(*tiny("nowhere", "trainer=ddp", "trainer.devices=2")), status=1)
    assert "error: nowhere is not a file" in output
    assert "Traceback" not in output
