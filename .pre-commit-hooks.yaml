- id: drskill
  name: drskill
  description: Stops a commit that breaks an agent skill. It runs the drskill that is on the PATH, and no model.
  entry: drskill scan
  args: [--ci, --since, HEAD]
  language: system
  pass_filenames: false
  always_run: true # a change to code alone can break a skill
