from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=80)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Product(Named):
    stock = models.IntegerField()
    reorder = models.BooleanField(default=False)


class Ticket(Named):
    question = models.CharField(max_length=200)
    reply = models.TextField(blank=True)


class Expense(Named):
    category = models.CharField(max_length=20)
    amount = models.DecimalField(max_digits=8, decimal_places=2)


class Contact(Named):
    phone = models.CharField(max_length=20)
