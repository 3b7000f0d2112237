"""Building the Typer application. Only the command that is called is built, so that it starts quickly."""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import typer
from typer.core import TyperGroup

from keytrack.errors import BadInput

Command = Callable[..., None] | typer.Typer
TYPER_OPTIONS: dict[str, Any] = {
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
}


class _ListByDefaultGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and (args[0] in self.commands or args[0] in ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["list", *args])


def group(name: str, help: str) -> typer.Typer:
    """A group of subcommands. Called without one, it runs `list`."""
    return typer.Typer(
        name=name,
        help=help,
        cls=_ListByDefaultGroup,
        subcommand_metavar="[COMMAND] [ARGS]...",
        **TYPER_OPTIONS,
    )


def _name(command: Command) -> str:
    return str(command.info.name) if isinstance(command, typer.Typer) else command.__name__.rstrip("_")


def _summary(command: Command) -> str:
    text = command.info.help if isinstance(command, typer.Typer) else command.__doc__
    return re.split(r"[.:](?:\s|$)", str(text))[0]


def build_app(help: str, sections: Mapping[str, Sequence[Command]]) -> typer.Typer:
    """The application, with its commands listed in `--help` under the titles of `sections`."""
    commands = {_name(command): command for section in sections.values() for command in section}

    class Sections(TyperGroup):
        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            command = commands.get(cmd_name)
            if command is None:
                near = "".join(f" Did you mean {name}?" for name in get_close_matches(cmd_name, commands, 1))
                raise BadInput(f"There is no command {cmd_name}.{near}")
            if isinstance(command, typer.Typer):
                return typer.main.get_command(command)
            alone = typer.Typer(**TYPER_OPTIONS)
            alone.command(cmd_name, cls=getattr(command, "parser", None))(command)
            return typer.main.get_command(alone)

        def format_commands(self, ctx: Any, formatter: Any) -> None:
            width = max(map(len, commands))
            for title, section in sections.items():
                with formatter.section(title):
                    formatter.write_dl([(_name(one).ljust(width), _summary(one)) for one in section])

    app = typer.Typer(cls=Sections, context_settings={"help_option_names": ["--help", "-h"]}, **TYPER_OPTIONS)

    @app.callback(help=help, invoke_without_command=True)
    def start(ctx: typer.Context) -> None:
        if ctx.invoked_subcommand is None:
            print(ctx.get_help())

    return app
