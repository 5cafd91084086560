repos:
  - repo: local
    hooks:
      - id: drskill
        name: drskill
        entry: drskill scan --ci --since HEAD
        language: system
        pass_filenames: false
        always_run: true # a change to code alone can break a skill
