"""Product details: the page of one product or pooled category."""

from reviewsift_app.components.frame import open_page
from reviewsift_app.components.product_details import show_product_details
from reviewsift_app.components.scope import choose_scope

session = open_page(None)
show_product_details(session, choose_scope(session))
