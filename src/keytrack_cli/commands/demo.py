"""`keytrack demo`."""

from keytrack_cli.commands.serve import Data, Host, Port


def demo(data: Data = None, host: Host = None, port: Port = None) -> None:
    """Run keytrack with a sample project, whose video it draws itself."""
    from keytrack_cli.quickstart import start_demo
    from keytrack_cli.server import read_settings, run_services

    run_services(read_settings(data=data, host=host, port=port), start_demo)
