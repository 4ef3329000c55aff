// What the shop promises. It breaks the last.
Every order ends: eventually FINAL
Payment comes first: paid precedes ship
One outcome: not together ship, apologise
Shipping is possible: EF ship
Every order is shipped: take order leads to ship
