"""The list of packages, which setup.cfg cannot both find and extend by conf/."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["ud_research*"]), "ud_research.conf"])
