{{ read_kind('billing_usage', key=['owner', 'day', 'product', 'repository', 'sku'], columns={
    'owner': 'text', 'day': 'date', 'product': 'text', 'sku': 'text', 'repository': 'text',
    'unit': 'text', 'quantity': 'decimal(18, 6)', 'gross_amount': 'decimal(18, 6)',
    'discount_amount': 'decimal(18, 6)', 'net_amount': 'decimal(18, 6)'
}) }}
