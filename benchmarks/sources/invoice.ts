type Line = { sku: string; quantity: number; cents: number; kind: "book" | "food" | "tool" };
type Order = { lines: Line[]; country: string; coupon?: string; member: boolean; days: number };

const TAX = { book: 0, food: 7, tool: 19 };

function merge(lines: Line[]): Line[] {
  const bySku = new Map<string, Line>();
  for (const line of lines) {
    const sku = line.sku.trim().toUpperCase();
    const known = bySku.get(sku);
    if (known && known.cents === line.cents) {
      known.quantity += line.quantity;
    } else if (known) {
      known.cents = Math.min(known.cents, line.cents);
      known.quantity += line.quantity;
    } else {
      bySku.set(sku, { ...line, sku });
    }
  }
  return [...bySku.values()].sort((a, b) => (a.sku < b.sku ? -1 : 1));
}

function bulkPercent(quantity: number): number {
  if (quantity >= 50) return 15;
  if (quantity >= 20) return 10;
  if (quantity >= 10) return 5;
  return 0;
}

function couponCents(coupon: string | undefined, net: number): number {
  if (!coupon) return 0;
  const match = /^(SAVE|OFF)(\d+)$/.exec(coupon.toUpperCase());
  if (!match) return 0;
  const amount = Number(match[2]);
  if (match[1] === "SAVE") {
    return Math.floor((net * Math.min(amount, 30)) / 100);
  }
  return Math.min(net, amount * 100);
}

function shippingCents(order: Order, net: number, pieces: number): number {
  if (pieces === 0) return 0;
  const abroad = order.country !== "DE";
  if (!abroad && (order.member || net > 5000)) return 0;
  let cents = abroad ? 1200 : 450;
  for (let left = pieces - 10; left > 0; left -= 10) {
    cents += 150;
  }
  if (order.days <= 2) cents *= 2;
  return cents;
}

function instalments(total: number): number[] {
  const count = total > 100000 ? 6 : total > 20000 ? 3 : 1;
  const share = Math.floor(total / count);
  const parts: number[] = [];
  for (let index = 0; index < count; index++) {
    parts.push(index === 0 ? total - share * (count - 1) : share);
  }
  return parts;
}

function money(cents: number): string {
  const whole = Math.floor(cents / 100);
  return `${whole}.${String(cents % 100).padStart(2, "0")}`;
}

export default function (order: Order) {
  const lines = merge(order.lines.filter((line) => line.quantity > 0));
  const warnings: string[] = [];
  let net = 0;
  let tax = 0;
  let pieces = 0;
  for (const line of lines) {
    const gross = line.quantity * line.cents;
    const reduced = gross - Math.floor((gross * bulkPercent(line.quantity)) / 100);
    if (line.cents === 0) {
      warnings.push(`${line.sku} is free`);
    }
    if (line.kind === "food" && order.days > 5) {
      warnings.push(`${line.sku} may spoil`);
    }
    net += reduced;
    pieces += line.quantity;
    if (order.country === "DE") {
      tax += Math.round((reduced * TAX[line.kind]) / 100);
    }
  }
  const discount = couponCents(order.coupon, net);
  const shipping = shippingCents(order, net - discount, pieces);
  const total = net - discount + tax + shipping;
  return {
    skus: lines.map((line) => line.sku),
    net: money(net),
    tax: money(tax),
    shipping: money(shipping),
    instalments: instalments(total).map(money),
    warnings,
  };
}
