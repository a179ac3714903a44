"""The apps that a plain run measures."""

from ..app import App
from .mlflow import MLflow
from .next import Next
from .pocketbase import PocketBase
from .redmine import Redmine
from .streamlit import Streamlit
from .tryton import Tryton
from .wordpress import WordPress

APPS: list[type[App]] = [WordPress, Redmine, Tryton, PocketBase, MLflow, Streamlit, Next]
