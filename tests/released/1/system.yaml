version: 1
lock: {audience: team, yolo: false, grants: false, allow_rules: false}
store: postgresql://approvals_runner@db.example.com/approvals
