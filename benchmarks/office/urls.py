from django.contrib import admin
from django.urls import path

from benchmarks.office.models import Contact, Expense, Product, Ticket

admin.site.register(Product, list_display=["name", "stock"])
admin.site.register(Ticket, list_display=["name", "question", "reply"])
admin.site.register(Expense, list_display=["name", "category", "amount"], list_filter=["category"])
admin.site.register(Contact, search_fields=["name"])
urlpatterns = [path("admin/", admin.site.urls)]
