"""The `keytrack` command."""

import gc
import sys
from typing import NoReturn

import typer

from keytrack.errors import NO_MEMORY, Forbidden, KeytrackError, NotSignedIn, Unavailable
from keytrack_cli import status_line
from keytrack_cli.command_groups import build_app
from keytrack_cli.commands.add import add
from keytrack_cli.commands.annotate import annotate
from keytrack_cli.commands.convert import convert
from keytrack_cli.commands.demo import demo
from keytrack_cli.commands.evaluate import evaluate
from keytrack_cli.commands.exports import export, exports
from keytrack_cli.commands.failures import failures
from keytrack_cli.commands.frames import frames
from keytrack_cli.commands.grade import grade
from keytrack_cli.commands.imports import import_, imports
from keytrack_cli.commands.installation import backup, link, migrate, restore
from keytrack_cli.commands.login import login, logout
from keytrack_cli.commands.pay import pay
from keytrack_cli.commands.people import assign, assigned, comments, figures, unassign
from keytrack_cli.commands.projects import examples, projects
from keytrack_cli.commands.proposals import proposals
from keytrack_cli.commands.propose import propose
from keytrack_cli.commands.publishing import pause, pilot, publish, resume, status, withdraw
from keytrack_cli.commands.review import review
from keytrack_cli.commands.segments import edit, gold, segments
from keytrack_cli.commands.serve import openapi, run, serve
from keytrack_cli.commands.stats import relabel, stats
from keytrack_cli.commands.stitch import stitch
from keytrack_cli.commands.suggest import suggest
from keytrack_cli.commands.team import team
from keytrack_cli.commands.tokens import tokens
from keytrack_cli.commands.track import track
from keytrack_cli.commands.videos import delete, videos
from keytrack_cli.commands.webhooks import webhooks
from keytrack_cli.commands.workers import block, clear, invitations, invite, jobs, message, sample, workers
from keytrack_cli.output import print_note

BAD_INPUT, NOT_ALLOWED, TRY_LATER = 2, 3, 4
GC_THRESHOLD = 50_000

app = build_app(
    "Every object in a video, boxed on every frame, from a few key frames.",
    {
        "Start": (demo, annotate, serve, login, logout),
        "Prepare a project": (
            projects,
            add,
            videos,
            segments,
            edit,
            gold,
            import_,
            imports,
            proposals,
            examples,
            delete,
        ),
        "Have it labelled": (pilot, publish, pause, resume, withdraw, status, invite, invitations),
        "Workers": (workers, jobs, sample, message, clear, block, pay),
        "A team": (assign, unassign, assigned, comments, figures),
        "Results": (review, stats, relabel, export, exports, webhooks),
        "On files, with no server": (propose, track, suggest, stitch, grade, convert, evaluate, frames),
        "Run the server": (run, migrate, backup, restore, link, team, tokens, failures, openapi),
    },
)


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)  # At the default, collecting takes a quarter of a command's start.
    try:
        with status_line.enable():
            sys.exit(app(standalone_mode=False) or 0)
    except typer.TyperException as error:
        _fail(" ".join(error.format_message().split()), BAD_INPUT)
    except typer.Abort:
        _fail("Stopped.", BAD_INPUT)
    except (NotSignedIn, Forbidden) as error:
        _fail(error, NOT_ALLOWED)
    except Unavailable as error:
        _fail(error, TRY_LATER)
    except (KeytrackError, OSError) as error:
        _fail(error, BAD_INPUT)
    except MemoryError:
        _fail(NO_MEMORY, BAD_INPUT)


def _fail(cause: object, code: int) -> NoReturn:
    print_note(cause)
    sys.exit(code)
