"""Puts the tabs together."""

import gradio as gr

from .access import Access
from .api import add_api
from .models_tab import add_models_tab
from .tab_element import RESTORE_TAB
from .train_tab import add_train_tab
from .transfer_tab import add_transfer_tab

TITLE = "Music CycleGAN"
UPLOADS_SWEPT_EVERY_S, UPLOADS_KEPT_S = 600, 12 * 3600
USERS_AT_ONCE = 8


def build_page(access: Access) -> gr.Blocks:
    page = gr.Blocks(
        title=TITLE, analytics_enabled=False, fill_width=True, delete_cache=(UPLOADS_SWEPT_EVERY_S, UPLOADS_KEPT_S)
    )
    with page:
        gr.HTML(f"<header><h1>{TITLE}</h1></header>", elem_id="title")
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("Transfer"):
                add_transfer_tab()
            with gr.Tab("Train", visible=access.is_trusted):
                add_train_tab(access)
            with gr.Tab("Models"):
                add_models_tab(access)
        page.load(None, js=RESTORE_TAB)
        add_api(access)
    page.queue(default_concurrency_limit=USERS_AT_ONCE)
    return page
