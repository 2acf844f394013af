"""Reading an offline W&B run back from its log, which is in LevelDB's record format."""

import json
import struct

import wandb
from wandb.proto.wandb_internal_pb2 import Record

BLOCK, HEADER = 32768, struct.Struct("<IHB")


def records(data):
    payload = b""
    for block in range(0, len(data), BLOCK):
        at, end = block or HEADER.size, min(block + BLOCK, len(data))  # the file has a header of its own
        while at + HEADER.size <= end:
            _, size, kind = HEADER.unpack_from(data, at)
            at += HEADER.size + size
            payload += data[at - size : at]
            if kind in (1, 4):  # a whole record, or the last part of one
                yield Record.FromString(payload)
                payload = b""


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def read_runs(folder):
    wandb.teardown()  # its service may still be writing
    runs = []
    for path in sorted(folder.rglob("run-*.wandb")):
        if "latest-run" in path.parts:
            continue
        run = {"history": {}, "summary": {}, "artifacts": [], "axes": {}, "rows": []}
        for record in records(path.read_bytes()):
            if record.HasField("run"):
                run |= {
                    "id": record.run.run_id,
                    "resume": record.run.resume,
                    "group": record.run.run_group,
                    "config": values(record.run.config.update),
                }
            if record.HasField("metric"):
                run["axes"][record.metric.name or record.metric.glob_name] = record.metric.step_metric
            run["rows"] += [values(record.history.item)] * record.HasField("history")
            run["history"] |= values(record.history.item)
            run["summary"] |= values(record.summary.update)
            run["artifacts"] += [record.artifact.type] * record.HasField("artifact")
        runs.append(run)
    return runs
