CREATE TABLE `adjustments` (
  `seq` bigint(20) NOT NULL AUTO_INCREMENT,
  `sku` varbinary(256) NOT NULL,
  `id` varbinary(256) NOT NULL,
  `delta` bigint(20) NOT NULL,
  `reason` varchar(200) NOT NULL,
  `created_by` varbinary(256) NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `adjustments_by_id` (`sku`,`id`),
  KEY `adjustments_by_sku` (`sku`,`seq`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `adjustments` VALUES
(1,0x6D7567,0x747A353768686966773679,10,'',0x61646D696E,1798883200040),
(2,0x666C617368,0x7461747067777672736261,5,'',0x61646D696E,1798883200069);
CREATE TABLE `allowances` (
  `sku` varbinary(256) NOT NULL,
  `window_ms` bigint(20) NOT NULL,
  `buyer` varbinary(256) NOT NULL,
  `used` bigint(20) NOT NULL,
  PRIMARY KEY (`sku`,`window_ms`,`buyer`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `allowances` VALUES
(0x666C617368,1577836800000,0x616C696365,1);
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
  `payment_reference` varbinary(256) NOT NULL,
  `cancel_reason` varbinary(7) NOT NULL,
  PRIMARY KEY (`order_no`),
  KEY `closings_by_time` (`closed_at_ms`),
  KEY `closings_by_reference` (`payment_reference`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `closings` VALUES
(0x30366864626A7463627A31676662306A68677171677879746A39716B64356337,1798883200143,0x6669727374,''),
(0x30366864626A74636D7A74766E77327330637770746579706D3539636A6D6B66,1798883200200,'',0x6275796572);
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
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;
INSERT INTO `migrations` VALUES
(1,0,1,'2027-01-02 09:46:39'),
(2,1,1,'2027-01-02 09:46:39'),
(3,2,1,'2027-01-02 09:46:39'),
(4,3,1,'2027-01-02 09:46:39'),
(5,4,1,'2027-01-02 09:46:39'),
(6,5,1,'2027-01-02 09:46:39'),
(7,6,1,'2027-01-02 09:46:39'),
(8,7,1,'2027-01-02 09:46:39'),
(9,8,1,'2027-01-02 09:46:39'),
(10,9,1,'2027-01-02 09:46:39'),
(11,10,1,'2027-01-02 09:46:39'),
(12,11,1,'2027-01-02 09:46:40');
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
  PRIMARY KEY (`order_no`,`line`),
  KEY `order_items_by_sku` (`sku`,`created_at_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `order_items` VALUES
(0x30366864626A7463627A31676662306A68677171677879746A39716B64356337,0,0x6D7567,'搪瓷杯 \"☕\"',100,2,NULL,NULL,1798883200107),
(0x30366864626A7463627A31676662306A68677171677879746A39716B64356337,1,0x666C617368,'Goods',100,1,1577836800000,2,1798883200107),
(0x30366864626A74636D7A74766E77327330637770746579706D3539636A6D6B66,0,0x666C617368,'Goods',100,1,1577836800000,2,1798883200179),
(0x30366864626A7463786E677A356B396671396A7A6D7062653568377866653673,0,0x6D7567,'搪瓷杯 \"☕\"',100,3,NULL,NULL,1798883200240);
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
  PRIMARY KEY (`order_no`),
  KEY `orders_by_time` (`created_at_ms`),
  KEY `orders_by_buyer` (`buyer`,`created_at_ms`),
  KEY `orders_by_status` (`status`,`created_at_ms`),
  KEY `orders_by_deadline` (`status`,`expires_at_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `orders` VALUES
(0x30366864626A7463627A31676662306A68677171677879746A39716B64356337,0x616C696365,0x70616964,300,'小明','555-0100','1 Example St',-6323659053819546359,1798883200107,1798884100107),
(0x30366864626A74636D7A74766E77327330637770746579706D3539636A6D6B66,0x616C696365,0x63616E63656C6C6564,100,'Rita Receiver','555-0199','',-820019125014363699,1798883200179,1798884100179),
(0x30366864626A7463786E677A356B396671396A7A6D7062653568377866653673,0x616C696365,0x70656E64696E67,300,'Rita Receiver','555-0199','',-2118658091172299889,1798883200240,1798883200240),
(0x30366864626A74637A6D313634796364326D307730356B3167676676636B7137,'',0x766F6964,0,'','','',0,0,1798890460264);
CREATE TABLE `outbox` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `topic` varbinary(16) NOT NULL,
  `body` mediumtext NOT NULL,
  `created_at_ms` bigint(20) NOT NULL,
  `due_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `outbox_by_topic` (`topic`,`due_at_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `outbox` VALUES
(1,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06hdbjtcbz1gfb0jhgqqgxytj9qkd5c7\"]}',1798883200107,1798883200107),
(2,0x6576656E7473,'[{\"key\": \"order.paid\", \"id\": \"06hdbjtcbz1gfb0jhgqqgxytj9qkd5c7.paid\", \"body\": {\"order_no\": \"06hdbjtcbz1gfb0jhgqqgxytj9qkd5c7\", \"buyer\": \"alice\", \"items\": [{\"sku\": \"mug\", \"name\": \"搪瓷杯 \\\"☕\\\"\", \"price\": 100, \"quantity\": 2}, {\"sku\": \"flash\", \"name\": \"Goods\", \"price\": 100, \"quantity\": 1}], \"total\": 300, \"at\": \"2027-01-02T09:46:40.143Z\"}}]',1798883200143,1798883200143),
(3,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06hdbjtcmztvnw2s0cwpteypm59cjmkf\"]}',1798883200179,1798883200179),
(4,0x6576656E7473,'[{\"key\": \"order.cancelled\", \"id\": \"06hdbjtcmztvnw2s0cwpteypm59cjmkf.cancelled\", \"body\": {\"order_no\": \"06hdbjtcmztvnw2s0cwpteypm59cjmkf\", \"buyer\": \"alice\", \"items\": [{\"sku\": \"flash\", \"name\": \"Goods\", \"price\": 100, \"quantity\": 1}], \"total\": 100, \"at\": \"2027-01-02T09:46:40.2Z\"}}]',1798883200200,1798883200200),
(5,0x636C6561725F63617274,'{\"topic\": \"clear_cart\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"1\"]}',1798883200240,1798883200240),
(6,0x657870697265,'{\"topic\": \"expire\", \"due_at\": \"2020-01-01T00:00:00Z\", \"ids\": [\"06hdbjtcxngz5k9fq9jzmpbe5h7xfe6s\"]}',1798883200240,1798883200240);
CREATE TABLE `refused_payments` (
  `seq` bigint(20) NOT NULL AUTO_INCREMENT,
  `order_no` varbinary(32) NOT NULL,
  `reference` varbinary(256) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `code` varbinary(32) NOT NULL,
  `refused_at_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`seq`),
  UNIQUE KEY `refused_payments_by_order` (`order_no`,`reference`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `refused_payments` VALUES
(1,0x30366864626A7463627A31676662306A68677171677879746A39716B64356337,0x7365636F6E64,300,0x616C72656164795F70616964,1798883200161);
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
  PRIMARY KEY (`sku`),
  CONSTRAINT `skus_never_negative` CHECK (`available` >= 0 and `reserved` >= 0 and `sold` >= 0)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `skus` VALUES
(0x666C617368,'Goods',100,1,'{\"starts_at\":\"2020-01-01T00:00:00Z\",\"ends_at\":\"2200-01-01T00:00:00Z\",\"per_buyer\":2,\"order_timeout\":\"15m\"}',4,0,1,5,1),
(0x6D7567,'搪瓷杯 \"☕\"',100,1,NULL,5,3,2,5,2);
