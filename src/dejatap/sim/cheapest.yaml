format: 2
name: cheapest-if-under
app: com.example.food
about: Reads every dish of a kind, and puts the cheapest in the cart if it is under the limit.
says: ["If the cheapest of the {kind} in 美味 is under {limit}, put it in the cart"]
slots:
  kind: {type: name, examples: [Burgers]}
  limit: {type: number, examples: ["10"]}
program: |
  def run(kind, limit):
      open_app("com.example.food")
      tap(find(kind))
      dishes = [row for row in whole_list() if row.texts]
      best = min(dishes, key=lambda row: number(row.texts[-1]))
      price = best.texts[-1]
      if number(price) >= limit:
          expect(best, "every price was read")
          return f"The cheapest of {len(dishes)} is {best.text} at {price}, so nothing was added"
      tap(best.items[-1])
      expect(appeared(lambda item: "in cart" in item.text), "it is in the cart")
      return f"{best.text} at {price}, the cheapest of {len(dishes)}, is in the cart"
