"""Pascal VOC: an XML file for each picture, in whole pixels that count from 1."""
