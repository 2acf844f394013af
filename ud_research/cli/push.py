"""`ud-research push`: a model to the Hugging Face hub."""

from argparse import ArgumentParser, Namespace

from ud_research.hub.upload import push
from ud_research.inference.saved import model_folder


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("run", help="a run folder, or a model folder")
    command.add_argument("repository", metavar="USER/REPO", help="made if it does not exist")
    command.add_argument("--public", action="store_true", help="by default the repository is private")


def main(arguments: Namespace) -> None:
    commit = push(model_folder(arguments.run), arguments.repository, arguments.public)
    print(f"Uploaded as {'a public' if arguments.public else 'a private'} model: {arguments.repository}@{commit}")
