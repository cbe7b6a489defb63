CREATE TABLE `adjustments` (
  `seq` bigint(20) NOT NULL AUTO_INCREMENT,
  `sku` varbinary(256) NOT NULL,
  `id` varbinary(256) NOT NULL,
  `delta` bigint(20) NOT NULL,
  `reason` varchar(200) NOT NULL,
  `created_by` varbinary(256) NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  `counted` bigint(20) DEFAULT NULL,
  `expected_on_hand` bigint(20) DEFAULT NULL,
  `expected_short` bigint(20) DEFAULT NULL,
  `on_hand_before` bigint(20) NOT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `adjustments_by_id` (`sku`,`id`),
  KEY `adjustments_by_sku` (`sku`,`seq`),
  KEY `adjustments_by_time` (`created_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `adjustments` VALUES
(1,0x6D7567,0x7468766834676E766D6B77,10,'',0x61646D696E,1799087254054,NULL,NULL,NULL,0),
(2,0x666C617368,0x74327477636D356D696464,5,'',0x61646D696E,1799087254061,NULL,NULL,NULL,0),
(3,0x746561,0x74626D35776F776E7A326B,20,'',0x61646D696E,1799087254108,NULL,NULL,NULL,0),
(4,0x746561,0x636F756E74,-18,'',0x61646D696E,1799087254157,1,NULL,NULL,19);
CREATE TABLE `allowances` (
  `sku` varbinary(256) NOT NULL,
  `window_ms` bigint(20) NOT NULL,
  `buyer` varbinary(256) NOT NULL,
  `used` bigint(20) NOT NULL,
  PRIMARY KEY (`sku`,`window_ms`,`buyer`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `allowances` VALUES
(0x666C617368,1577836800000,0x616C696365,1),
(0x746561,-4611686018427387904,0x626F62,0);
CREATE TABLE `amendment_lines` (
  `order_no` varbinary(32) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `line` smallint(6) NOT NULL,
  `sku` varbinary(256) NOT NULL,
  `stock_sku` varbinary(256) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  `found` bigint(20) NOT NULL,
  PRIMARY KEY (`order_no`,`revision`,`line`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `amendment_lines` VALUES
(0x3036686533783761643432673162387730373731396A726673623874306D3674,3,0,0x746561,'',2,0),
(0x3036686533783761643432673162387730373731396A726673623874306D3674,4,0,0x746561,'',1,0);
CREATE TABLE `amendments` (
  `seq` bigint(20) NOT NULL AUTO_INCREMENT,
  `order_no` varbinary(32) NOT NULL,
  `revision` bigint(20) NOT NULL,
  `type` varbinary(8) NOT NULL,
  `id` varbinary(256) NOT NULL,
  `kind` varbinary(11) NOT NULL,
  `reason` varchar(200) NOT NULL,
  `request_hash` bigint(20) NOT NULL,
  `created_by` varbinary(256) NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `amendments_by_order` (`order_no`,`id`,`type`),
  KEY `amendments_by_time` (`type`,`created_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `amendments` VALUES
(1,0x3036686533783761643432673162387730373731396A726673623874306D3674,2,0x7265636569766572,0x32,'','',0,0x626F62,1799087254130),
(2,0x3036686533783761643432673162387730373731396A726673623874306D3674,3,0x736869706D656E74,0x70617263656C,'','',-992467232889805219,0x61646D696E,1799087254140),
(3,0x3036686533783761643432673162387730373731396A726673623874306D3674,4,0x72657475726E,0x6261636B,0x726573746F636B6564,'',-4277470423665463866,0x61646D696E,1799087254150);
CREATE TABLE `answers` (
  `token` varbinary(32) NOT NULL,
  `buyer` varbinary(256) NOT NULL,
  `request_hash` bigint(20) NOT NULL,
  `refusal` mediumtext NOT NULL,
  `answered_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`token`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `answers` VALUES
(0x303668653378376136353062676B317A6E67363574646B307770626A79796273,'',0,'',1799087254068),
(0x30366865337837613838347A346E357A333068323636367279726E7066737231,'',0,'',1799087254084),
(0x30366865337837616168736D34337961373279306464723337646D7138676266,'',0,'',1799087254103),
(0x3036686533783761637472617A6130316B35763968786138777471796D717131,0x626F62,-8751363488489181793,'{\"code\":\"sold_out\",\"detail\":\"Too few units are left. Order fewer or later, with a new token.\",\"sku\":\"tea-flash\",\"items\":[{\"sku\":\"tea-flash\",\"available\":4}]}',1799087254120),
(0x3036686533783761643432673162387730373731396A726673623874306D3674,'',0,'',1799087254123),
(0x30366865337837616878723065636E747A32663037733935686533626A636874,0x616C696365,5454279360357609037,'{\"code\":\"token_invalid\",\"detail\":\"This token has made no order of yours and never will. Take a new one.\",\"field\":\"token\"}',1799087254162);
CREATE TABLE `cart_lines` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `buyer` varbinary(256) NOT NULL,
  `sku` varbinary(256) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  `checked` tinyint(1) NOT NULL,
  `ordered` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `cart_lines_by_buyer` (`buyer`,`sku`),
  KEY `cart_lines_by_ordered` (`ordered`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `cart_lines` VALUES
(1,0x616C696365,0x6D7567,3,1,1),
(2,0x616C696365,0x666C617368,1,0,0);
CREATE TABLE `carts` (
  `buyer` varbinary(256) NOT NULL,
  PRIMARY KEY (`buyer`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `carts` VALUES
(0x616C696365);
CREATE TABLE `closings` (
  `order_no` varbinary(32) NOT NULL,
  `closed_at_ms` bigint(20) NOT NULL,
  `payment_reference` varbinary(1020) NOT NULL,
  `cancel_reason` varbinary(7) NOT NULL,
  `reference_scope` varbinary(32) NOT NULL,
  PRIMARY KEY (`order_no`),
  UNIQUE KEY `closings_by_reference` (`payment_reference`,`reference_scope`),
  KEY `closings_by_time` (`closed_at_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `closings` VALUES
(0x303668653378376136353062676B317A6E67363574646B307770626A79796273,1799087254074,0x6669727374,'',''),
(0x30366865337837613838347A346E357A333068323636367279726E7066737231,1799087254089,'',0x6275796572,0x30366865337837613838347A346E357A333068323636367279726E7066737231),
(0x3036686533783761643432673162387730373731396A726673623874306D3674,1799087254136,0x7468697264,'','');
CREATE TABLE `locks` (
  `name` varbinary(300) NOT NULL,
  `owner` varbinary(64) NOT NULL DEFAULT '',
  `expires_at_ms` bigint(20) NOT NULL DEFAULT 0,
  `next_owner` varbinary(64) NOT NULL DEFAULT '',
  `next_until_ms` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `migrations` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=26 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `migrations` VALUES
(1,0,1,'2027-01-04 18:27:33'),
(2,1,1,'2027-01-04 18:27:33'),
(3,2,1,'2027-01-04 18:27:33'),
(4,3,1,'2027-01-04 18:27:33'),
(5,4,1,'2027-01-04 18:27:33'),
(6,5,1,'2027-01-04 18:27:33'),
(7,6,1,'2027-01-04 18:27:33'),
(8,7,1,'2027-01-04 18:27:33'),
(9,8,1,'2027-01-04 18:27:33'),
(10,9,1,'2027-01-04 18:27:33'),
(11,10,1,'2027-01-04 18:27:33'),
(12,11,1,'2027-01-04 18:27:33'),
(13,12,1,'2027-01-04 18:27:34'),
(14,13,1,'2027-01-04 18:27:34'),
(15,14,1,'2027-01-04 18:27:34'),
(16,15,1,'2027-01-04 18:27:34'),
(17,16,1,'2027-01-04 18:27:34'),
(18,17,1,'2027-01-04 18:27:34'),
(19,18,1,'2027-01-04 18:27:34'),
(20,19,1,'2027-01-04 18:27:34'),
(21,20,1,'2027-01-04 18:27:34'),
(22,21,1,'2027-01-04 18:27:34'),
(23,22,1,'2027-01-04 18:27:34'),
(24,23,1,'2027-01-04 18:27:34'),
(25,24,1,'2027-01-04 18:27:34');
CREATE TABLE `order_items` (
  `order_no` varbinary(32) NOT NULL,
  `line` smallint(6) NOT NULL,
  `sku` varbinary(256) NOT NULL,
  `name` varchar(200) NOT NULL,
  `price` bigint(20) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  `window_ms` bigint(20) DEFAULT NULL,
  `per_buyer` bigint(20) DEFAULT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  `stock_sku` varbinary(256) NOT NULL DEFAULT '',
  `unpaid_limit` bigint(20) DEFAULT NULL,
  `shipped` int(11) NOT NULL DEFAULT 0,
  `returned` int(11) NOT NULL DEFAULT 0,
  `returned_unshipped` int(11) NOT NULL DEFAULT 0,
  `returned_restocked` int(11) NOT NULL DEFAULT 0,
  `returned_written_off` int(11) NOT NULL DEFAULT 0,
  PRIMARY KEY (`order_no`,`line`),
  KEY `order_items_by_sku` (`sku`,`created_at_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `order_items` VALUES
(0x303668653378376136353062676B317A6E67363574646B307770626A79796273,0,0x6D7567,'搪瓷杯 \"☕\"',100,2,NULL,NULL,1799087254068,'',NULL,0,0,0,0,0),
(0x303668653378376136353062676B317A6E67363574646B307770626A79796273,1,0x666C617368,'Goods',100,1,1577836800000,2,1799087254068,'',NULL,0,0,0,0,0),
(0x30366865337837613838347A346E357A333068323636367279726E7066737231,0,0x666C617368,'Goods',100,1,1577836800000,2,1799087254084,'',NULL,0,0,0,0,0),
(0x30366865337837616168736D34337961373279306464723337646D7138676266,0,0x6D7567,'搪瓷杯 \"☕\"',100,3,NULL,NULL,1799087254103,'',NULL,0,0,0,0,0),
(0x3036686533783761643432673162387730373731396A726673623874306D3674,0,0x746561,'Goods',100,4,NULL,NULL,1799087254123,'',5,2,1,0,1,0);
CREATE TABLE `orders` (
  `order_no` varbinary(32) NOT NULL,
  `buyer` varbinary(256) NOT NULL,
  `status` varbinary(9) NOT NULL,
  `total` bigint(20) NOT NULL,
  `receiver_name` varchar(200) NOT NULL,
  `receiver_mobile` varchar(32) NOT NULL,
  `receiver_address` varchar(500) NOT NULL,
  `request_hash` bigint(20) NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  `expires_at_ms` bigint(20) NOT NULL,
  `last_line` smallint(6) NOT NULL,
  `revision` bigint(20) NOT NULL DEFAULT 0,
  `metadata` text DEFAULT NULL,
  PRIMARY KEY (`order_no`),
  KEY `orders_by_time` (`created_at_ms`),
  KEY `orders_by_buyer` (`buyer`,`created_at_ms`),
  KEY `orders_by_status` (`status`,`created_at_ms`),
  KEY `orders_by_deadline` (`status`,`expires_at_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `orders` VALUES
(0x303668653378376136353062676B317A6E67363574646B307770626A79796273,0x616C696365,0x70616964,300,'小明','555-0100','1 Example St',-6323659053819546359,1799087254068,1799088154068,1,0,NULL),
(0x30366865337837613838347A346E357A333068323636367279726E7066737231,0x616C696365,0x63616E63656C6C6564,100,'Rita Receiver','555-0199','',-820019125014363699,1799087254084,1799088154084,0,0,NULL),
(0x30366865337837616168736D34337961373279306464723337646D7138676266,0x616C696365,0x70656E64696E67,300,'Rita Receiver','555-0199','',-2118658091172299889,1799087254103,1799087254103,0,0,NULL),
(0x3036686533783761643432673162387730373731396A726673623874306D3674,0x626F62,0x70616964,400,'Bob','555-0102','',3819232774724397541,1799087254123,1799089114000,0,4,'{\"note\":\"礼物\"}');
CREATE TABLE `outbox` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `topic` varbinary(16) NOT NULL,
  `body` mediumtext NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  `due_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `outbox_by_topic` (`topic`,`due_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `outbox` VALUES
(1,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06he3x7a650bgk1zng65tdk0wpbjyybs\"]}',1799087254068,1799087254068),
(2,0x6576656E7473,'[{\"key\": \"order.paid\", \"id\": \"06he3x7a650bgk1zng65tdk0wpbjyybs.paid\", \"body\": {\"order_no\": \"06he3x7a650bgk1zng65tdk0wpbjyybs\", \"buyer\": \"alice\", \"items\": [{\"sku\": \"mug\", \"name\": \"搪瓷杯 \\\"☕\\\"\", \"price\": 100, \"quantity\": 2}, {\"sku\": \"flash\", \"name\": \"Goods\", \"price\": 100, \"quantity\": 1}], \"total\": 300, \"payment_reference\": \"first\", \"at\": \"2027-01-04T18:27:34.074Z\"}}]',1799087254074,1799087254074),
(3,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06he3x7a884z4n5z30h2666ryrnpfsr1\"]}',1799087254084,1799087254084),
(4,0x6576656E7473,'[{\"key\": \"order.cancelled\", \"id\": \"06he3x7a884z4n5z30h2666ryrnpfsr1.cancelled\", \"body\": {\"order_no\": \"06he3x7a884z4n5z30h2666ryrnpfsr1\", \"buyer\": \"alice\", \"items\": [{\"sku\": \"flash\", \"name\": \"Goods\", \"price\": 100, \"quantity\": 1}], \"total\": 100, \"cancel_reason\": \"buyer\", \"at\": \"2027-01-04T18:27:34.089Z\"}}]',1799087254089,1799087254089),
(5,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06he3x7aahsm43ya72y0ddr37dmq8gbf\"]}',1799087254103,1799087254103),
(6,0x636C6561725F63617274,'{\"topic\": \"clear_cart\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"1\"]}',1799087254103,1799087254103),
(7,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06he3x7ad42g1b8w07719jrfsb8t0m6t\"]}',1799087254123,1799087254123),
(8,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06he3x7ad42g1b8w07719jrfsb8t0m6t\"]}',1799087254126,1799087254126),
(9,0x6576656E7473,'[{\"key\": \"receiver.changed\", \"id\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t.receiver.2\", \"body\": {\"order_no\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t\", \"id\": \"2\", \"created_by\": \"bob\", \"created_at\": \"2027-01-04T18:27:34.13Z\", \"buyer\": \"bob\", \"metadata\": {\"note\": \"礼物\"}, \"at\": \"2027-01-04T18:27:34.13Z\"}}]',1799087254130,1799087254130),
(10,0x6576656E7473,'[{\"key\": \"order.paid\", \"id\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t.paid\", \"body\": {\"order_no\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t\", \"buyer\": \"bob\", \"items\": [{\"sku\": \"tea\", \"name\": \"Goods\", \"price\": 100, \"quantity\": 4}], \"total\": 400, \"payment_reference\": \"third\", \"metadata\": {\"note\": \"礼物\"}, \"at\": \"2027-01-04T18:27:34.136Z\"}}]',1799087254136,1799087254136),
(11,0x6576656E7473,'[{\"key\": \"shipment.created\", \"id\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t.shipment.3\", \"body\": {\"order_no\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t\", \"id\": \"parcel\", \"items\": [{\"sku\": \"tea\", \"quantity\": 2}], \"created_by\": \"admin\", \"created_at\": \"2027-01-04T18:27:34.14Z\", \"buyer\": \"bob\", \"metadata\": {\"note\": \"礼物\"}, \"at\": \"2027-01-04T18:27:34.14Z\"}}]',1799087254140,1799087254140),
(12,0x6576656E7473,'[{\"key\": \"return.created\", \"id\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t.return.4\", \"body\": {\"order_no\": \"06he3x7ad42g1b8w07719jrfsb8t0m6t\", \"id\": \"back\", \"kind\": \"restocked\", \"items\": [{\"sku\": \"tea\", \"quantity\": 1}], \"created_by\": \"admin\", \"created_at\": \"2027-01-04T18:27:34.15Z\", \"buyer\": \"bob\", \"metadata\": {\"note\": \"礼物\"}, \"at\": \"2027-01-04T18:27:34.15Z\"}}]',1799087254150,1799087254150);
CREATE TABLE `refused_payments` (
  `seq` bigint(20) NOT NULL AUTO_INCREMENT,
  `order_no` varbinary(256) NOT NULL,
  `reference` varbinary(1020) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `code` varbinary(32) NOT NULL,
  `refused_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `refused_payments_by_order` (`order_no`,`reference`),
  KEY `refused_payments_by_time` (`refused_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `refused_payments` VALUES
(1,0x303668653378376136353062676B317A6E67363574646B307770626A79796273,0x7365636F6E64,300,0x616C72656164795F70616964,1799087254081);
CREATE TABLE `skus` (
  `sku` varbinary(256) NOT NULL,
  `name` varchar(200) NOT NULL,
  `price` bigint(20) NOT NULL,
  `on_sale` tinyint(1) NOT NULL,
  `flash` varchar(500) DEFAULT NULL,
  `available` bigint(20) NOT NULL,
  `reserved` bigint(20) NOT NULL,
  `sold` bigint(20) NOT NULL,
  `version` bigint(20) NOT NULL,
  `terms_version` bigint(20) NOT NULL,
  `unpaid_limit` bigint(20) DEFAULT NULL,
  `stock_sku` varbinary(256) NOT NULL DEFAULT '',
  `on_hand` bigint(20) NOT NULL DEFAULT 0,
  `short` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`sku`),
  KEY `skus_by_shelf` (`stock_sku`),
  KEY `skus_by_on_sale` (`on_sale`),
  CONSTRAINT `skus_never_negative` CHECK (`available` >= 0 and `reserved` >= 0 and `sold` >= 0),
  CONSTRAINT `skus_shelf_never_negative` CHECK (`on_hand` >= 0 and `short` >= 0)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `skus` VALUES
(0x666C617368,'Goods',100,1,'{\"starts_at\":\"2020-01-01T00:00:00Z\",\"ends_at\":\"2200-01-01T00:00:00Z\",\"per_buyer\":2,\"order_timeout\":\"15m\"}',4,0,1,5,1,NULL,'',5,0),
(0x6D7567,'搪瓷杯 \"☕\"',100,1,NULL,5,3,2,5,2,NULL,'',10,0),
(0x746561,'Goods',100,1,NULL,0,0,3,10,1,5,'',1,1),
(0x7465612D666C617368,'Goods',100,1,NULL,0,0,0,2,1,NULL,0x746561,0,0);
CREATE TABLE `transfers` (
  `seq` bigint(20) NOT NULL AUTO_INCREMENT,
  `id` varbinary(256) DEFAULT NULL,
  `from_sku` varbinary(256) NOT NULL,
  `to_sku` varbinary(256) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  `asked` bigint(20) DEFAULT NULL,
  `created_by` varbinary(256) NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `transfers_by_id` (`from_sku`,`id`),
  KEY `transfers_by_time` (`created_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `transfers` VALUES
(1,0x73616C65,0x746561,0x7465612D666C617368,4,4,0x61646D696E,1799087254114),
(2,NULL,0x7465612D666C617368,0x746561,4,NULL,'',1799087254157);
