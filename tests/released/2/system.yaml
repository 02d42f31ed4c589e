version: 1
lock: {audience: team, requests: false}
retention: 90d
notify: ["json://notify.example.com/approvals"]
inbox: https://approvals.example.com
