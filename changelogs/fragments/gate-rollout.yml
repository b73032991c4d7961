---
bugfixes:
  - >-
    At a node's gate, ``daemonset_images`` no longer waits for that node's turn in a rollout that is moving on other nodes. It still
    waits if a new pod fails elsewhere, and ``post_upgrade`` still judges the whole rollout.
