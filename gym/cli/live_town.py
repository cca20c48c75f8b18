"""`gym town` and `gym resident`, which are `python -m engine` and `python -m resident` under other names."""

from typer import Context

from gym.cli.app import app

# Every argument goes to the other program, which is imported only when it is asked for.
PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True, "allow_interspersed_args": False}


@app.command(context_settings=PASS_ON, add_help_option=False)
def town(context: Context) -> int:
    """Serve a town, and decide who may join it."""
    from engine.__main__ import app as commands

    return int(commands(context.args, context.command_path, standalone_mode=False))


@app.command(context_settings=PASS_ON, add_help_option=False)
def resident(context: Context) -> int:
    """Make a resident, host it in a town, and move its hearth."""
    from resident.__main__ import app as commands

    return int(commands(context.args, context.command_path, standalone_mode=False))
