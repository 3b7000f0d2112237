"""A short form of `make bench NAME=faults`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from keytrack_tracker.demo.scene import Scene
from tests.support.faults import fault_campaign, kill_until
from tests.support.server import running
from tests.support.team_campaign import team_campaign

SCENE = {"width": 320, "height": 180, "frames": 180}


@contextmanager
def killing_each_twice(server):
    enough = threading.Event()
    enough.set()
    with ThreadPoolExecutor() as threads:
        killers = [
            threads.submit(kill_until, enough, server, name, seed, 2, 3)
            for seed, name in enumerate(server.processes)
        ]
        yield
        assert [killer.result() for killer in killers] == [2] * len(killers)


@pytest.mark.parametrize("deployment", ["serve", "services"])
async def test_a_campaign_outlives_being_killed(deployment, tmp_path):
    scene = Scene(**SCENE)
    scene.write(tmp_path / "clip.mp4")
    with running(tmp_path, deployment, env={"KEYTRACK_MARKET_PATIENCE_SECONDS": "5"}) as server:
        async with fault_campaign(server, scene, pause=0.4) as campaign:
            await campaign.ingest(tmp_path / "clip.mp4")
            with killing_each_twice(server):
                status = await campaign.label_and_pay()
            assert (campaign.lost_edits, status["in_work"], status["reserved_cents"]) == (0, 0, 0)
            assert await campaign.paid_cents() == sum(campaign.earned.values()) > 0
            tracks, changed_boxes = await campaign.export()
            assert tracks and not changed_boxes
            assert await campaign.operator("GET", "failures") == []


async def test_a_team_that_checks_proposals_outlives_being_killed(tmp_path):
    scene = Scene(**SCENE)
    scene.write(tmp_path / "clip.mp4")
    with running(tmp_path, "services") as server:
        async with team_campaign(server, scene) as campaign:
            await campaign.ingest(tmp_path / "clip.mp4")
            with killing_each_twice(server):
                owed = await campaign.check_and_pay()
            results = await campaign.results()
            assert (campaign.lost_edits, results.changed_boxes, len(results.box_counts)) == (0, 0, 1)
            assert owed == sum(campaign.earned.values()) > 0
            assert await campaign.operator("GET", "failures") == []
