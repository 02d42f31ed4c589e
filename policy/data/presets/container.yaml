# For throwaway machines: --yolo lifts every prompt. Deny rules and guards still hold.
version: 1

audiences:
  personal: {yolo: everything}

tests:
  - {command: git reset --hard, yolo: true, expect: allow}
  - {command: sudo ls, yolo: true, expect: hard_deny}
