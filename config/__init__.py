"""The packaged defaults: luigi.cfg and mrjob.conf."""
