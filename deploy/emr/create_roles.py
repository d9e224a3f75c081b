#!/usr/bin/env python3
"""Create the IAM roles and the driver's policy that config/mrjob.conf names, for one bucket.

Running it again replaces the policies.
"""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

DRIVER, NODE, SERVICE = "alsoliked-emr-driver", "alsoliked-emr-node", "alsoliked-emr-service"


def create(bucket: str) -> None:
    iam = boto3.client("iam")
    _, partition, _, _, account, _ = boto3.client("sts").get_caller_identity()["Arn"].split(":", 5)

    def policy(name: str) -> str:
        template = Template(Path(__file__).with_name(f"{name}-policy.json").read_text())
        return template.substitute(partition=partition, account=account, bucket=bucket)

    _put_role(iam, NODE, "ec2.amazonaws.com", policy("node"))
    with suppress(iam.exceptions.EntityAlreadyExistsException):
        iam.create_instance_profile(InstanceProfileName=NODE)
    if not iam.get_instance_profile(InstanceProfileName=NODE)["InstanceProfile"]["Roles"]:
        iam.add_role_to_instance_profile(InstanceProfileName=NODE, RoleName=NODE)

    _put_role(iam, SERVICE, "elasticmapreduce.amazonaws.com", policy("service"))
    amazons = f"arn:{partition}:iam::aws:policy/service-role/AmazonEMRServicePolicy_v2"
    iam.attach_role_policy(RoleName=SERVICE, PolicyArn=amazons)

    drivers = f"arn:{partition}:iam::{account}:policy/{DRIVER}"
    try:
        iam.create_policy(PolicyName=DRIVER, PolicyDocument=policy("driver"))
    except iam.exceptions.EntityAlreadyExistsException:
        for version in iam.list_policy_versions(PolicyArn=drivers)["Versions"]:
            if not version["IsDefaultVersion"]:  # IAM keeps at most five
                iam.delete_policy_version(PolicyArn=drivers, VersionId=version["VersionId"])
        iam.create_policy_version(
            PolicyArn=drivers, PolicyDocument=policy("driver"), SetAsDefault=True
        )
    print(f"The roles {NODE} and {SERVICE} are ready. Attach {drivers} to whoever runs luigi.")


def _put_role(iam: Any, name: str, service: str, policy: str) -> None:
    trusted = {"Effect": "Allow", "Principal": {"Service": service}, "Action": "sts:AssumeRole"}
    trust = json.dumps({"Version": "2012-10-17", "Statement": [trusted]})
    with suppress(iam.exceptions.EntityAlreadyExistsException):
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust)
    iam.put_role_policy(RoleName=name, PolicyName="alsoliked", PolicyDocument=policy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bucket", help="the bucket of sources and results")
    try:
        create(parser.parse_args().bucket.removeprefix("s3://").partition("/")[0])
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
