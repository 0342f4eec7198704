models:
  - name: copilot_adoption
    description: One row per Copilot seat and day on which the seats were read.
    config: {meta: {needs: [[-/copilot/seats]]}}
    data_tests:
      - key: {arguments: {columns: [owner, day, account_id]}}

  - name: monthly_cost
    description: Billed usage per month, product and repository.
    config: {meta: {needs: [[-/billing/usage]]}}
    data_tests:
      - key: {arguments: {columns: [owner, month, product, sku], nullable: [repo]}}
