"""Puts the tabs together."""

import gradio as gr

from .access import Access
from .api import add_api
from .models_tab import add_models_tab
from .open_pages import OpenPages
from .tab_element import RESTORE_TAB
from .train_tab import add_train_tab
from .transfer_tab import TransferTab

TITLE = "Music CycleGAN"
HEADER = f"<header><h1>{TITLE}</h1><p>Your song in another genre, with its tune intact.</p></header>"
UPLOADS_SWEPT_EVERY_S, UPLOADS_KEPT_S = 600, 12 * 3600
USERS_AT_ONCE = 8


def build_page(open_pages: OpenPages, access: Access) -> gr.Blocks:
    page = gr.Blocks(
        title=TITLE, analytics_enabled=False, fill_width=True, delete_cache=(UPLOADS_SWEPT_EVERY_S, UPLOADS_KEPT_S)
    )
    with page:
        gr.HTML(HEADER)
        with gr.Tabs():
            with gr.Tab("Transfer") as transfer:
                TransferTab(page, transfer, open_pages, access)
            with gr.Tab("Train", visible=access.is_trusted):
                add_train_tab(access)
            with gr.Tab("Models"):
                add_models_tab(access)
        page.load(None, js=RESTORE_TAB)
        add_api(access)

        def leave(request: gr.Request) -> None:
            open_pages.leave(request.session_hash)

        page.unload(leave)
    page.queue(default_concurrency_limit=USERS_AT_ONCE)
    return page
