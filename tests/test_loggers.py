import socket
import struct

import pytest
import wandb
from tensorboardX.proto.event_pb2 import Event
from wandb_files import read_runs

from ud_research.errors import InputError
from ud_research.training.engine.loggers import LoggerOptions, tracking


def log_stages(folder, **options):
    with tracking(folder, LoggerOptions(**options), "abc", None, {}) as tracker:
        for stage, step in (("pretrain", 40), ("finetune", 20)):
            for logger in tracker.loggers(stage):
                logger.log_metrics({f"{stage}/loss": 1.5}, step)
                logger.finalize("success")


@pytest.fixture
def offline_run(tmp_path):
    log_stages(tmp_path, wandb=True, offline=True)
    return read_runs(tmp_path)[0]


def test_an_offline_run_is_marked_to_be_resumed(offline_run):
    assert offline_run["resume"]


def test_charts_have_each_stage_s_steps_as_their_axis(offline_run):
    axis = offline_run["axes"].get("*")
    assert [(row.get(axis), "pretrain/loss" in row) for row in offline_run["rows"]] == [(40, True), (20, False)]


def test_a_logged_in_node_without_a_connection_logs_offline(tmp_path, monkeypatch):
    with socket.socket() as closed:  # ours, and it accepts nothing
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.delenv("WANDB_MODE")
        places = {"NETRC": tmp_path / "netrc", "WANDB_CONFIG_DIR": tmp_path, "no_proxy": "127.0.0.1"}
        for name, value in (
            places | {"WANDB_API_KEY": "0" * 40, "WANDB_HTTP_TIMEOUT": 1, "WANDB_INIT_TIMEOUT": 2}
        ).items():
            monkeypatch.setenv(name, str(value))
        wandb.teardown()
        log_stages(tmp_path, wandb=True)
        assert read_runs(tmp_path)[0]["history"]["finetune/loss"] == 1.5
    assert list(tmp_path.glob("wandb/offline-run-*"))


def test_tensorboard_has_each_stage_s_curves(tmp_path):
    log_stages(tmp_path, tensorboard=True)
    data, points = b"".join(path.read_bytes() for path in tmp_path.glob("logs/tensorboard/finetune/events*")), []
    while data:  # each record is its length, a checksum, an event and a checksum
        end = 12 + struct.unpack_from("<Q", data)[0]
        event, data = Event.FromString(data[12:end]), data[end + 4 :]
        points += [(event.step, value.tag, value.simple_value) for value in event.summary.value]
    assert points == [(20, "finetune/loss", 1.5)]


def test_any_logger_by_its_target(tmp_path):
    csv = {"_target_": "pytorch_lightning.loggers.CSVLogger"}
    log_stages(tmp_path / "${run}", extra=[csv, csv | {"save_dir": "mine", "version": "a"}])
    assert "finetune/loss" in (tmp_path / "${run}/logs/CSVLogger/finetune/version_0/metrics.csv").read_text()
    assert "pretrain/loss" in (tmp_path / "mine/pretrain/a/metrics.csv").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"extra": ["csv"]}, "a map with a _target_"),
        ({"extra": [{"_target_": "nowhere.Logger"}]}, "nowhere"),
    ],
)
def test_a_logger_that_is_not_there_is_refused_before_any_stage(options, message, tmp_path):
    with pytest.raises(InputError, match=message), tracking(tmp_path, LoggerOptions(**options), "abc", None, {}):
        pass
