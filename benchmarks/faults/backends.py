"""A PostgreSQL and a RabbitMQ of the benchmark's own, which it may stop. Both listen on loopback only."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

from tests.support.ports import free_port
from tests.support.server import eventually

# Each event is delivered a second time up to ten seconds later, and one in four is itself held back.
REPEAT_AND_DELAY = """
CREATE FUNCTION repeat_and_delay() RETURNS trigger AS $$ BEGIN
    IF NEW.id NOT LIKE 'again-%' THEN
        INSERT INTO outbox SELECT (jsonb_populate_record(NEW, jsonb_build_object(
            'id', 'again-' || NEW.id, 'due_at', NEW.due_at + random() * interval '10 seconds'))).*;
        IF random() < 0.25 THEN NEW.due_at := NEW.due_at + random() * interval '3 seconds'; END IF;
    END IF;
    RETURN NEW;
END $$ LANGUAGE plpgsql;
CREATE TRIGGER repeat_and_delay BEFORE INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION repeat_and_delay();
"""


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, folder: Path) -> None:
        self._folder, self._port = folder, free_port()
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        folder.mkdir()
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", folder)

    def start(self) -> None:
        self._run(
            "pg_ctl",
            "-D",
            self._folder,
            "-o",
            f"-p {self._port} -h 127.0.0.1 -k ''",
            "-l",
            "log",
            "-t",
            "300",
            "start",
        )

    def stop(self) -> None:
        """Without a clean shutdown, so that it must recover from its write-ahead log."""
        self._run("pg_ctl", "-D", self._folder, "-m", "immediate", "stop")

    def repeat_and_delay_events(self) -> None:
        self._run("psql", self.url, "-c", REPEAT_AND_DELAY)

    def _run(self, program: str, *arguments: object) -> None:
        command = [self._programs / program, *map(str, arguments)]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


class Rabbit:
    def __init__(self, folder: Path) -> None:
        self._folder, self._port, cluster_port = folder, free_port(), free_port()
        self.url = f"amqp://guest:guest@127.0.0.1:{self._port}/"
        folder.mkdir()
        self._env = os.environ | {
            "HOME": str(folder),
            "RABBITMQ_NODENAME": f"faults{self._port}@localhost",
            "RABBITMQ_NODE_IP_ADDRESS": "127.0.0.1",
            "RABBITMQ_NODE_PORT": str(self._port),
            "RABBITMQ_DIST_PORT": str(cluster_port),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_CONF_ENV_FILE": str(folder / "env.conf"),  # Not the machine's own settings.
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq"),
            "RABBITMQ_MNESIA_BASE": str(folder),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
        }

    def start(self) -> None:
        program = shutil.which("rabbitmq-server", path=f"/usr/lib/rabbitmq/bin:{os.environ['PATH']}")
        self._process = subprocess.Popen(
            [str(program)], env=self._env, cwd=self._folder, stdout=subprocess.DEVNULL, start_new_session=True
        )
        eventually(lambda: _answers(self._port))

    def stop(self) -> None:
        os.killpg(self._process.pid, 9)
        self._process.wait()
        eventually(lambda: not _answers(self._port))
