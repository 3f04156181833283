description: The AWS CLI, with your regions and without your keys
pass: [AWS_CONFIG_FILE, AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION]
env:
  AWS_PAGER: ""
settings:
  - ${AWS_CONFIG_FILE:-~/.aws/config}
when_screened:
  AWS_CONFIG_FILE: $COPIES$SCREENED
everyday: [s3 ls, s3 cp, s3 sync, sts get-caller-identity, ec2 describe-instances, logs tail, lambda list-functions, cloudformation describe-stacks]
read_only: [s3 ls, "* describe-*", "* list-*", sts get-caller-identity, logs tail]
